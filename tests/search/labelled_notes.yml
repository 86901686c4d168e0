# Notes about a made-up web shop, each with the questions that it answers, for test_recall_floor.py.
# The data is model-written and model-labelled. It is made to tell rankings apart, so it is no benchmark:
# many notes share the project's common words, and long notes mention in passing what short ones answer.

en:
  - note: Tests that need Postgres get it from `make db-up`.
  - note: Run the API tests with `make test-api`; they take about a minute.
    questions: ["How do I run the API tests?"]
  - note: Run the checkout tests before you change the order service.
  - note: A failed test is run once more in CI, and the build fails only if it fails twice.
    questions: ["Does CI run a failed test again?"]
  - note: Anything flaky gets the `quarantine` marker and a ticket, and is deleted after two weeks.
    questions: ["What do we do with a flaky test that fails the build?"]
  - note: Freeze the clock with the `frozen_now` fixture instead of patching datetime.
    questions: ["How do I freeze time in an order service test?", "Which fixture sets the clock?"]
  - note: Golden files are rewritten by `pytest --update-golden`. Read the diff before committing.
    questions: ["The API tests fail on golden output after my change"]
  - note: Every merge to main deploys the API and the worker to staging.
    questions: ["When does staging get a deploy?"]
  - note: A production deploy of the order service needs a green build.
  - note: The payment service and the order service deploy to production together.
  - note: No releases on Friday after noon, as nobody is on call at the weekend.
    questions: ["Can I deploy the order service to production on Friday?"]
  - note: To roll back, run `shopctl rollback` with the previous image tag.
    questions: ["How do I roll back a production deploy?", "Which command goes back to the previous image?"]
  - note: The canary takes 5% of traffic for ten minutes before the rest follows.
    questions: ["How long is the canary in a production deploy of the payment service?"]
  - note: The staging database is reset every Monday at 03:00 UTC.
    questions: ["When is the staging database reset?"]
  - note: The production database is read-only for the API tests and for the agent.
  - note: The order service and the payment service use one database, with a schema each.
  - note: Build an index with CONCURRENTLY, or it blocks writes until it is done.
    questions: ["How do I add an index to the orders table in the production database?"]
  - note: The orders table is the largest table in the production database.
  - note: Migrations live in `db/versions` and are generated with `make revision`.
    questions: ["Where do database migrations live?"]
  - note: Backups are kept for 35 days in the cold bucket.
    questions: ["How long are backups of the production database kept?"]
  - note: PgBouncer pools by transaction, so prepared statements have to stay off.
    questions: ["The order service gets database errors about prepared statements"]
  - note: Money is stored as integer cents, never as a float.
    questions: ["Should the payment service use a float for the order total?"]
  - note: The payment service marks an order as paid, and the order service sends the total to checkout.
  - note: A failed payment leaves the order open, and the customer sees an error on the checkout page.
  - note: Refunds above 500 euros wait for approval from finance.
    questions: ["Who approves a refund of a customer's order payment?", "Which refunds need approval?"]
  - note: Webhooks can arrive twice, so the handler drops any event id that it has seen.
    questions: ["Why does the payment service get the same webhook for an order again?"]
  - note: Only one coupon applies at a time; the larger discount wins.
    questions: ["Can a customer use two coupons on an order at checkout?"]
  - note: A cart expires after 14 days without activity.
    questions: ["When does a customer's cart expire?"]
  - note: Stock is reserved for 20 minutes once checkout starts.
    questions: ["How long does checkout reserve stock?"]
  - note: A customer can change an order on the order page until the worker has sent it to the warehouse.
  - note: The API rate limit is 120 requests a minute for each client.
    questions: ["What is the API rate limit?"]
  - note: The order API returns an error as JSON, with a code and the request id.
  - note: Lists are paginated by cursor. Offsets were dropped because deep ones were slow.
    questions: ["Does the order API use a cursor for requests?"]
  - note: The worker retries a failed job five times, then moves it to the dead queue.
    questions: ["How many times is a failed job retried?"]
  - note: The worker runs one job for each order and logs an error if the job fails.
  - note: Outside production, all email lands in the inbox at mail.example.com.
    questions: ["Where does the worker send a customer's order email on staging?"]
  - note: Product pages are cached in Redis for five minutes.
    questions: ["How long is a product page cached?"]
  - note: Mask phone numbers and street addresses before anything is written out.
    questions: ["Can the order service log a customer's phone?"]
  - note: Feature flags are defined in `flags.toml` and default to off.
    questions: ["Where are feature flags defined?"]
  - note: >-
      Invoices are rendered with WeasyPrint. The slim image has no fonts, so accented letters came out as
      boxes until we installed the Noto package in the Dockerfile. Keep that line when the base image changes.
    questions: ["Why does a customer's invoice show boxes in production?"]
  - note: >-
      Release runbook. Check that the build on main is green and that the API tests and checkout tests have
      run against staging. Deploy to staging again if the staging database was reset since the last deploy.
      List the database migrations in the release, and run long migrations by hand before the deploy, while
      the old code is still live. Confirm that last night's backup of the production database finished. Note
      the previous image tag, since you need it to roll back. Announce the production deploy in the release
      channel, then deploy the API, the worker and the scheduler, in that order. Watch the canary, the error
      rate and the job queue. If payments fail or checkout slows down, roll back first and look for the cause
      later; the rollback command does not undo migrations. Turn on new feature flags one at a time, and write
      down which flags you changed. Clear cached product pages if a template changed. Last, place a test
      order, refund it, and check that the customer email and the invoice arrive.
    questions: ["In what order are the API, the worker and the scheduler deployed?"]
  - note: >-
      Planning meeting, March. Checkout: customers complain that a cart is empty when they come back, and
      support asks whether an expired cart could be restored by email. Marketing wants a coupon for a
      customer's second order, and a banner on the product page. Stock reserved by an abandoned checkout made
      two products look sold out for a long time, so the checkout team will chart reserved stock. Payments:
      finance wants a weekly list of refunds, with who approved each refund and how long the approval took.
      API: one partner hits the rate limit every night and asked for a higher limit; we will look at their
      request rate first. Tests: the CI run is too long, flaky tests failed the build again, and several
      fixtures depend on the real clock. Worker: nobody looks at failed jobs, and a job that is retried many
      times hides the first error. We agreed to postpone gift cards until autumn, and to keep the staging
      database small so that a reset stays quick.
    questions: ["What did we decide about gift cards?"]
  - note: >-
      Incident review, checkout outage. For 47 minutes customers could not pay for an order. A production
      deploy ran a migration that added a column and an index to the orders table, and the migration held a
      lock while API requests queued behind it. The database ran out of connections, the payment service
      timed out, and the provider sent each payment webhook again. The worker retried every failed job at the
      same time, so the job queue grew and order emails went out hours late. Cached product pages still loaded,
      so the health check stayed green for a long time, and the canary showed nothing because it shares the
      production database. We tried to roll back the deploy, but the previous image waited on the same lock.
      Cancelling the migration ended it, and no backup was needed. Afterwards we released reserved stock,
      refunded eleven double payments and sent those customers a coupon. Actions: set a lock timeout for
      migrations, alert on the checkout error rate, and test migrations on staging with a full-size table.
    questions: ["What caused the checkout outage?"]
  - note: >-
      Setting up a new machine. Install Docker and uv, clone the repository and copy `env.sample` to `.env`.
      The compose file starts the database, Redis and a fake payment provider. Run the migrations, then load
      the sample products, customers and orders. Start the API in one terminal and the worker in another; a
      job that never runs usually means that the worker is down. Run the unit tests first, then the API tests,
      then the browser tests, which run slowly the first time. If a test fails here but not in CI, reset the
      local database and run the test again, and check the clock of the Docker machine. Locally all feature
      flags are on, the API has no rate limit, no product page is cached and no email is sent. The fake
      provider approves every payment and refund, and posts its webhook after a second. Put something in the
      cart and go through checkout to see that it all works. Ask for access to staging and to the staging
      database when you need it; a deploy to staging needs no extra rights. On ARM laptops, turn on Rosetta
      for the search container.
    questions: ["What do I install on a new machine?"]
  - note: >-
      On-call handbook. Start at status.example.com and the production dashboard. If the API error rate is
      up, see whether a deploy or a feature flag changed in the last hour, and roll back or turn the flag off.
      If one client floods the API with requests, lower its rate limit. If the job queue is long, look for a
      failed job that the worker retries over and over, and add a worker only when the jobs succeed. If a
      customer paid but the order is open, find the payment webhook in the payment service log and replay it.
      If a product page shows an old price or wrong stock, drop the cached page. If the database disk fills
      up, do not delete backups or logs that are kept for audits; grow the volume. Never change an order, a
      cart or a refund by hand in the production database: use the admin command, which logs the change. Try
      any risky command on staging first. A page that is not acknowledged in 15 minutes escalates to the
      second engineer. Hand over on Monday, with a list of what is still open.
    questions: ["When does an alert escalate?"]

zh:
  - note: 订单服务的接口测试用 `make test-api` 运行。
    questions: ["接口测试怎么运行？"]
  - note: 修改订单服务的代码以后，要先跑测试再提交。
  - note: 支付服务的测试失败时，先看测试环境的配置。
  - note: 覆盖率低于八成不能合并。
    questions: ["订单服务的测试覆盖率要多少？"]
  - note: 测试环境的数据库每周一凌晨重置。
    questions: ["测试环境的数据库什么时候重置？"]
  - note: 订单服务和支付服务要一起发布到生产环境。
  - note: 生产环境发布以前，订单服务要先在测试环境运行一天。
  - note: 周五下午不上线，因为周末没人值班。
    questions: ["周五能把订单服务发布到生产环境吗？"]
  - note: 回滚用 `shopctl rollback`，参数是上一个镜像的标签。
    questions: ["生产环境发布失败怎么回滚？", "回滚用什么命令？"]
  - note: 灰度先放百分之五的流量，观察十分钟。
    questions: ["支付服务在生产环境灰度多久？"]
  - note: 订单服务和支付服务共用一个数据库。
  - note: 生产环境的数据库只读，修改订单数据要走后台。
  - note: 建索引必须加 CONCURRENTLY，否则会锁表。
    questions: ["怎么给生产环境的订单数据库加索引？"]
  - note: 备份保留三十五天，放在冷存储里。
    questions: ["生产环境数据库的备份保留多久？"]
  - note: 迁移脚本放在 `db/versions` 目录。
    questions: ["数据库迁移脚本放在哪里？"]
  - note: 金额一律用整数存，单位是分，不用浮点数。
    questions: ["支付服务里订单金额用什么类型？"]
  - note: 用户支付失败时，订单保持待支付状态。
  - note: 用户支付成功以后，支付服务调用订单服务的接口。
  - note: 退款超过三千元要财务审批。
    questions: ["用户支付的订单退款由谁审批？", "多大的退款需要审批？"]
  - note: 回调可能重复到达，按事件编号去重。
    questions: ["支付服务收到重复的订单回调怎么办？"]
  - note: 优惠券不能叠加，取减得最多的一张。
    questions: ["用户支付订单时能用两张优惠券吗？"]
  - note: 购物车十四天没有操作就过期。
    questions: ["用户的购物车多久过期？"]
  - note: 下单后库存锁定二十分钟。
    questions: ["库存会锁定多长时间？"]
  - note: 接口限流是每个客户端每分钟一百二十次。
    questions: ["接口限流是多少？"]
  - note: 订单接口出错时，服务返回错误码并写日志。
  - note: 任务失败后重试五次，然后进死信队列。
    questions: ["失败的任务会重试几次？"]
  - note: 商品页面缓存五分钟。
    questions: ["商品页面的缓存时间是多久？"]
  - note: 手机号和收货地址必须脱敏才能输出。
    questions: ["订单服务的日志能写用户手机号吗？"]
  - note: 功能开关写在 `flags.toml` 里，默认关闭。
    questions: ["功能开关在哪里配置？"]
  - note: 发票乱码是因为精简镜像没有中文字体。已经在 Dockerfile 里安装了 Noto，更换基础镜像时不要删掉这一行。
    questions: ["生产环境用户订单的发票为什么乱码？"]
  - note: |-
      发布手册。先确认主干构建通过，接口测试已经在测试环境运行过；如果测试环境的数据库刚重置，就重新运行一次。
      列出这次的数据库迁移脚本，耗时长的迁移提前手动执行。确认生产环境数据库昨晚的备份已经完成。
      记下上一个镜像的标签，回滚的时候要用。在群里通知以后，按接口、任务进程、调度器的顺序发布。
      灰度期间盯住错误率和任务队列，支付失败变多就先回滚，再查原因；回滚命令不会撤销迁移。
      功能开关一次只打开一个，并记下改了哪些开关和配置。模板有改动时，清掉商品页面的缓存。
      最后用测试用户下一个订单，支付以后再退款，确认短信和发票都能收到。
    questions: ["接口和调度器按什么顺序发布？"]
  - note: |-
      三月计划会纪要。不少用户反映购物车里的商品不见了，客服想知道过期的购物车能不能恢复。
      运营希望给第二次下订单的用户发优惠券，并在商品页面加横幅。
      没有支付的订单长时间锁定库存，两款商品因此显示售罄，下个月先把锁定的库存画成图表。
      财务需要每周的退款清单，写明每笔退款由谁审批、审批用了多久。
      有个合作方每晚都触发接口限流，要求放宽限流，我们先看他们调用了多少次。
      接口测试运行时间太长，覆盖率也在下降。失败的任务没有人看，任务重试几次以后，最早的错误就找不到了。
      会上决定礼品卡推迟到秋天，测试环境的数据库保持小规模，免得重置太慢。
    questions: ["礼品卡什么时候做？"]
  - note: |-
      支付故障复盘。用户有四十七分钟无法支付订单。原因是生产环境发布时，迁移脚本给订单表加字段和索引，长时间占着锁。
      接口请求排队，数据库连接耗尽，支付服务超时，渠道于是反复发送支付回调。
      失败的任务在同一时间重试，任务队列越积越多，订单短信晚了几个小时。
      商品页面有缓存，健康检查一直正常；灰度实例共用生产环境的数据库，也没有看出差别。
      我们试过回滚，但旧镜像在等同一把锁，取消迁移以后才恢复，没有用到备份。
      事后释放了锁定的库存，给重复支付的用户退款，并补发优惠券。
      改进措施：给迁移设置锁超时，给支付失败率加告警，迁移脚本先在测试环境用全量数据运行。
    questions: ["上次用户无法支付的故障是什么原因？"]
  - note: |-
      值班手册。先看 status.example.com 和生产环境的监控。接口错误变多时，查最近一小时有没有发布，功能开关和配置有没有改动，
      有就回滚或者关掉开关。某个客户端请求太多，就调低它的接口限流。
      任务队列太长时，先找反复重试的失败任务，任务都能成功才加机器。
      用户已经支付而订单没有变化，就在支付服务的日志里找到回调并重放。
      商品页面的价格或库存不对，就删掉这个页面的缓存。数据库磁盘快满时直接扩容，不要删备份和需要保留的日志。
      不要在生产环境的数据库里手动修改订单、购物车或退款，要用后台命令。有风险的命令先在测试环境试。
      告警十五分钟没有人确认，会升级给第二值班人。每周一交接，列出还没有解决的问题。
    questions: ["告警多久没人确认会升级？"]
