// The part of Claude Code's API for mods that prewind's uses. Claude Code writes its own, whole
// declarations beside a mod that it loads, and they are not to be passed on.
declare module "claude-code" {
  type Row = { handle?: string };

  export type SessionLoadInput = { id?: string; messages?: readonly Row[] };

  export type EngineInterface = {
    command: { register(command: { name: string; description: string }): Promise<unknown> };
    process: {
      run(argv: readonly string[], init: { stdin: string; timeoutMs: number }): Promise<{ exitCode: number; stdout: string; stderr: string }>;
    };
    session: {
      id(): Promise<string>;
      cwd(): Promise<string>;
      messages(of: { id: string }): Promise<Row[] | { deny: string }>;
    };
    ui: {
      log(line: string): void;
      ask(question: string, choices: { options: readonly string[]; header: string }): Promise<string>;
    };
  };

  type Hook<Input, Result> = ($: EngineInterface, e: Input, next: (e: Input) => Promise<Result>) => Promise<Result>;

  type On = {
    (event: "session.start", hook: Hook<object, object>): void;
    (event: "session.state", hook: Hook<{ waitingFor?: "dialog open" | "input needed" | "permission prompt" }, object>): void;
    (event: "session.load", hook: Hook<SessionLoadInput, { skip?: string }>): void;
    (event: "tool.run", matcher: { tool: "Bash" }, hook: Hook<{ command: string }, object>): void;
    (event: "vcs.release", hook: Hook<{ path: string; isDiscard: boolean }, object>): void;
    (event: "command.run", hook: Hook<{ command: string }, { text?: string }>): void;
    (event: "command.run", matcher: { command: string }, hook: Hook<{ command: string }, { text?: string }>): void;
  };

  export type Register = (on: On) => void;
}
