// Where the Memory page and its companions sit in DSH. The page's own styles come with the page.
window.__ModuleLoader__.load({
  id: 'wellkept',
  chunk: 'client.styles.js',
  factory: () => ({
    css: `
.wk-tab { display: flex; flex: 1; min-height: 0; padding: 14px 28px calc(var(--dsh-composer-height, 150px) + 10px); }
.wk-dialog.wk-dialog { width: min(1040px, 100%); height: min(760px, 100%); }
.wk-sheet, .wk-sheet > :last-child, .wk-seat { display: flex; flex: 1; flex-direction: column; min-width: 0; min-height: 0; margin-top: 0; }
.wk-down { padding: 6px 12px; color: var(--dsw-alias-state-error-primary); font-size: 13px; white-space: pre-wrap; }
.wk-dock {
  display: flex; flex: none; flex-direction: column; gap: 4px; box-sizing: border-box; max-height: 36vh;
  margin: 0 auto; overflow-y: auto;
  width: calc(100% - 2 * var(--dsh-composer-side-clearance) - 4 * var(--dsh-composer-dock-inset));
  max-width: calc(var(--dsh-composer-card-max-width) - 4 * var(--dsh-composer-dock-inset));
}
.wk-dock .wk-answer { align-items: start; }
/* The open tab says these itself. */
body:has(.wk-tab) .wk-dock > :not(.wk-answer) { display: none; }
.wk-question {
  box-sizing: border-box; width: calc(100% - 2 * var(--dsh-composer-side-clearance)); max-width: var(--dsh-chat-content-width);
  max-height: 60vh; margin: 8px auto 12px; padding: 12px 16px; overflow-y: auto; font-size: 14px; line-height: 22px;
  border: 1px solid var(--wk-warning); border-radius: var(--dsw-radius-xl); background: var(--wk-ground);
}
.wk-question > .wk-note { white-space: pre-wrap; }
.wk-question textarea { width: 100%; }
.wk-question footer { display: flex; flex-wrap: wrap; justify-content: end; gap: 8px; margin-top: 12px; }
/* It sticks to the lower edge until the buttons come and cover it. */
.wk-more { position: sticky; bottom: -12px; margin: 12px 0 0; background: var(--wk-ground); line-height: 32px; text-align: center; }
.wk-more + footer { position: relative; min-height: 32px; margin-top: -32px; background: var(--wk-ground); }
@media (max-width: 640px) {
  .wk-tab { padding-inline: 12px; }
  .wk-dock { width: calc(100% - 2 * var(--dsh-composer-side-clearance)); }
}
`,
  }),
})
