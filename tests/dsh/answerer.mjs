// Hands DSH's approval requests to Python. The SDK profile has nobody to answer them.

/**
 * @param {any} ctx
 * @param {{url: string}} config
 */
export function apply(ctx, config) {
  /**
   * @param {{toolName: string, reason?: string, displayReason?: Record<string, string>, signal?: AbortSignal}} request
   * @param {() => Promise<string>} next
   */
  async function answer({ toolName, reason, displayReason, signal }, next) {
    const body = JSON.stringify({ tool: toolName, reason, shown: displayReason?.en ?? reason })
    const response = await fetch(config.url, { method: 'POST', body, signal })
    return (await response.text()) || next()
  }
  ctx.on('approval/request', answer, { prepend: true })
}
