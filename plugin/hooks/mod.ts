// Tells prewind what happens around /rewind, and shows what it replies. Every decision is made there.
import type { EngineInterface, Register, SessionLoadInput } from "claude-code";

const PROGRAM = "prewind";

// How long Claude Code waits for prewind, before a rewind and otherwise.
const BEFORE_MS = 8_000;
const AFTER_MS = 120_000;

type Request = {
  event: "started" | "opened" | "closed" | "rewinding" | "rewound" | "allowed" | "removing" | "asked";
  prompt?: string;
  state?: string;
  answer?: string;
  at?: string;
  command?: string;
  worktree?: string;
};

type Reply = { lines: string[]; question?: string; options: string[]; state: string; failed?: true };

// The reply to the opening of the dialog that is open now, if one is.
let opened: Promise<Reply> | undefined;
let dialogShown = false;
// Set while prewind is at work, since its own question is a dialog too.
let working = false;
// How many other slash commands are running. A dialog that opens meanwhile is theirs.
let otherCommands = 0;
// Set from when the user is asked for a permission until the next shell command runs.
let permissionAsked = false;

// call never rejects. If prewind fails, the reply says so, and Claude Code goes on without it.
async function call($: EngineInterface, request: Request, timeoutMs: number): Promise<Reply> {
  try {
    const stdin = JSON.stringify({ ...request, session: await $.session.id(), folder: await $.session.cwd() });
    const result = await $.process.run([PROGRAM, "mod"], { stdin, timeoutMs });
    if (result.exitCode !== 0) {
      throw new Error(result.stderr);
    }
    return JSON.parse(result.stdout) as Reply;
  } catch (error) {
    const reason = (error instanceof Error ? error.message : String(error)).replace(/\s+/g, " ").trim();
    const line = `It did not run, so /rewind does only what it does by itself. Check with: prewind status (${reason})`;
    return { lines: [line], options: [], state: "", failed: true };
  }
}

function show($: EngineInterface, reply: Reply): Reply {
  for (const line of reply.lines) {
    $.ui.log(line);
  }
  return reply;
}

// ask gives undefined if there is no question, and "" if the user dismisses it.
async function ask($: EngineInterface, reply: Reply): Promise<string | undefined> {
  if (reply.question === undefined) {
    return undefined;
  }
  return $.ui.ask(reply.question, { options: reply.options, header: "prewind" }).catch(() => "");
}

// converse makes a request, and makes it again with the answer if the reply has a question.
async function converse($: EngineInterface, request: Request): Promise<void> {
  working = true;
  const answer = await ask($, show($, await call($, request, AFTER_MS)));
  if (answer !== undefined) {
    show($, await call($, { ...request, answer }, AFTER_MS));
  }
  working = false;
}

async function close($: EngineInterface, saved: Promise<Reply>): Promise<void> {
  const at = new Date().toISOString();
  const { state } = show($, await saved);
  if (state !== "") {
    await converse($, { event: "closed", state, at });
  }
}

// chosenPrompt is the first row that a rewind leaves out. A resume, a clear and a branch have none.
async function chosenPrompt($: EngineInterface, e: SessionLoadInput): Promise<string | undefined> {
  if (e.id === undefined || e.messages === undefined) {
    return undefined;
  }
  const rows = await $.session.messages({ id: e.id });
  return "deny" in rows ? undefined : rows[e.messages.length]?.handle;
}

export const register: Register = (on) => {
  on("session.start", async ($, e, next) => {
    await $.command.register({ name: "prewind", description: "Show what is lost or at risk in this session, and get it back" });
    void call($, { event: "started" }, AFTER_MS).then((reply) => show($, reply));
    return next(e);
  });

  on("command.run", { command: "prewind" }, async ($) => {
    await converse($, { event: "asked" });
    return {};
  });

  // The command can wait for the save. Esc Esc cannot, and shows only as a dialog that opens.
  on("command.run", { command: "rewind" }, async ($, e, next) => {
    opened = call($, { event: "opened" }, BEFORE_MS);
    await opened;
    return next(e);
  });

  on("command.run", async (_, e, next) => {
    if (e.command === "rewind") {
      return next(e);
    }
    opened = undefined;
    otherCommands++;
    try {
      return await next(e);
    } finally {
      otherCommands--;
    }
  });

  on("session.state", ($, e, next) => {
    permissionAsked ||= e.waitingFor === "permission prompt";
    if (e.waitingFor === "dialog open" && !working && otherCommands === 0) {
      opened ??= call($, { event: "opened" }, BEFORE_MS);
      dialogShown = true;
    } else if (e.waitingFor === undefined && dialogShown) {
      if (opened !== undefined) {
        void close($, opened);
      }
      opened = undefined;
      dialogShown = false;
    }
    return next(e);
  });

  on("tool.run", { tool: "Bash" }, async ($, e, next) => {
    if (permissionAsked) {
      permissionAsked = false;
      show($, await call($, { event: "allowed", command: e.command }, BEFORE_MS));
    }
    return next(e);
  });

  on("vcs.release", async ($, e, next) => {
    if (e.isDiscard) {
      show($, await call($, { event: "removing", worktree: e.path }, BEFORE_MS));
    }
    return next(e);
  });

  on("session.load", async ($, e, next) => {
    const prompt = await chosenPrompt($, e);
    if (prompt === undefined) {
      return next(e);
    }
    const saved = opened;
    opened = undefined;
    working = true;
    try {
      const earlier = await saved;
      const before = earlier?.failed ? earlier : await call($, { event: "rewinding", prompt, state: earlier?.state }, BEFORE_MS);
      // Once the conversation is back, the prompt fills the input box, and no question can be answered.
      const answer = await ask($, before);
      const result = await next(e);
      // A line from before would have gone with the rest of the conversation.
      show($, before);
      if (!before.failed && result.skip === undefined) {
        show($, await call($, { event: "rewound", prompt, state: before.state, answer }, AFTER_MS));
      }
      return result;
    } finally {
      working = false;
    }
  });
};
