// The little of DSH's plugin context that is used here. Its services are checked by tests on the real host.

export interface Fiber {
  dispose(): Promise<void>
}

export interface Context {
  tools: any
  systemPrompt: any
  commands: any
  connection: any
  registry: any
  get(service: string): any
  provide(service: string, value: object): void
  inject(services: string[], apply: (scope: Context) => void): Fiber
  effect(setUp: () => () => void): void
  on(event: string, listener: (...args: any[]) => unknown, options?: { prepend: boolean }): void
}
