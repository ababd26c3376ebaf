/**
 * What each command may do. The launcher, the shebangs, the tasks, `hooks.json` and the docs all
 * come from this table.
 */

import type { Places } from "../places.ts";

/** A program that Steward may run. `ps` stands for all that tell what is running. */
export type Program = "git" | "gh" | "ps" | "kill" | "ssh" | "tmux" | "claude" | "codex" | "env";

/** A folder of Steward's own, whose path is known before anything is read. */
export type OwnFolder = keyof Pick<Places, "steward" | "handoffs" | "store">;

/** What one process may do. Reading is not limited unless `read` says so. */
export interface Grants {
  read?: "config";
  write: readonly OwnFolder[];
  run: readonly Program[];
  /** Whether it may ask how much room a disk has. */
  statfs?: boolean;
  /** Paths known only after a look: a read-only run names them, and a second is granted them. */
  planned?: string;
  /** Set if the first of those runs may write its own folders, to fetch what it plans from. */
  fetches?: boolean;
}

type StartedCommand = "resume" | "show" | "recover" | "rewind" | "park" | "clean";

/** The grants of a command when it is called in a certain way. */
export interface Mode extends Grants {
  /** Subcommands or flags, any of which selects this mode. The default mode has none. */
  when?: readonly string[];
  /** The commands that it may ask the launcher to run, each with its own grants. */
  starts?: readonly StartedCommand[];
}

/** One file in `scripts/`. Of its `modes` the first that matches wins, else the default. */
export interface CommandGrants {
  summary: string;
  default: Mode;
  modes?: readonly Mode[];
  /** The arguments with which the launcher runs it again, unwaited for, if it asks for that. */
  background?: readonly string[];
}

/** Only `resume` and `setup` may run these. */
export const AGENT_PROGRAMS = ["claude", "codex"] as const;
/** The programs that are asked questions. */
export const QUERY_PROGRAMS = ["git", "gh", "ps"] as const;

const TABLE = {
  status: {
    summary: "Show what needs you, in every repository",
    default: { write: [], run: QUERY_PROGRAMS },
    modes: [
      {
        when: ["--watch"],
        write: [],
        run: [...QUERY_PROGRAMS, "tmux"],
        starts: ["resume", "show", "recover", "rewind", "park", "clean"],
      },
    ],
  },
  find: {
    summary: "Find the session in which something was said, or a file changed",
    default: { write: [], run: ["git", "ps"] },
  },
  show: {
    summary: "Show what a session did, prompt by prompt",
    default: { write: [], run: ["git", "ps"] },
  },
  resume: {
    summary: "Go on with a session, in the right folder",
    default: {
      write: ["store", "steward"],
      planned: "its worktree and transcript, if they must be brought back",
      run: [...QUERY_PROGRAMS, "tmux", ...AGENT_PROGRAMS],
      statfs: true,
    },
  },
  rewind: {
    summary: "Put a session's files back as they were at any prompt",
    default: {
      write: ["store", "steward"],
      planned: "that worktree",
      run: ["git", "ps"],
      statfs: true,
    },
  },
  clean: {
    summary: "Clear away finished worktrees and their branches, undoably",
    default: {
      write: ["store", "steward"],
      planned: "those worktrees, and the desktop app's records of unused accounts",
      run: [...QUERY_PROGRAMS, "kill"],
    },
  },
  sweep: {
    summary: "Tell which sessions can go without losing work",
    default: { write: [], run: QUERY_PROGRAMS },
    modes: [
      {
        when: ["--archive-orphaned"],
        write: ["store", "steward"],
        planned: "the desktop app's records of unused accounts",
        run: QUERY_PROGRAMS,
      },
      {
        when: ["--write-resume"],
        write: [],
        planned: "nothing, since `mailbox stubs` writes for it",
        run: QUERY_PROGRAMS,
      },
    ],
  },
  unarchive: {
    summary: "Undo sweep --archive-orphaned",
    default: {
      write: ["store", "steward"],
      planned: "the folders of those desktop records",
      run: [],
    },
  },
  park: {
    summary: "Save a worktree whole, then remove it",
    default: { write: ["store", "steward"], planned: "the named worktrees", run: QUERY_PROGRAMS },
    modes: [{ when: ["--list"], write: [], run: ["git"] }],
  },
  restore: {
    summary: "Bring a parked worktree back",
    default: { write: ["store", "steward"], planned: "the restored worktree", run: QUERY_PROGRAMS },
  },
  snapshot: {
    summary: "Copy the work that exists only in this checkout",
    default: { write: ["store", "steward"], run: ["git"], statfs: true },
    modes: [
      { when: ["--list", "--all"], write: [], run: ["git"] },
      {
        when: ["--forget"],
        write: ["store", "steward"],
        planned: "the parks' second copies",
        run: ["git"],
      },
    ],
    background: ["--tidy"],
  },
  recover: {
    summary: "Bring back lost work from a snapshot or a park",
    default: {
      write: ["store", "steward"],
      planned: "that worktree or folder",
      run: QUERY_PROGRAMS,
      statfs: true,
    },
    modes: [
      { when: ["--diff"], write: [], run: QUERY_PROGRAMS },
      { when: ["--dismiss"], write: ["store", "steward"], run: QUERY_PROGRAMS },
    ],
  },
  send: {
    summary: "Send a session, with all its work, to another machine or into a file",
    default: { write: ["store"], run: ["git", "ps", "ssh"] },
    modes: [{ when: ["--file"], write: ["store"], planned: "that file", run: ["git", "ps"] }],
  },
  receive: {
    summary: "Take in a session from another machine or from a file",
    default: {
      write: ["store"],
      planned: "its worktree, transcripts and handoffs, and the clone if one must be made",
      fetches: true,
      run: ["git", "ps", "ssh"],
      statfs: true,
    },
  },
  mailbox: {
    summary: "Carry a note across /clear and /compact",
    default: { write: ["handoffs"], run: ["git"] },
    modes: [
      { when: ["list", "show"], write: [], run: ["git"] },
      { when: ["stubs"], write: [], planned: "those sessions' handoff folders", run: [] },
    ],
  },
  end: {
    summary: "Write a checked record of this session for the next one",
    default: { write: [], run: QUERY_PROGRAMS },
    modes: [
      { when: ["write", "amend"], write: [], planned: "the handoff folder", run: ["git"] },
    ],
  },
  pickup: {
    summary: "Go on from this branch's handoff, checked against the repository",
    default: { write: [], run: ["git"] },
  },
  health: {
    summary: "Measure how healthy sessions are",
    default: { write: [], run: ["git", "ps"] },
    modes: [
      { when: ["mark"], write: ["steward"], run: ["git"] },
      {
        when: ["reset"],
        write: ["store", "steward", "handoffs"],
        planned: "that session's files",
        run: ["git", "ps"],
      },
    ],
  },
  budget: {
    summary: "Tell whether to compact or clear a session",
    default: { write: [], run: ["git"] },
  },
  sds: {
    summary: "Shut down session (sds): commit, push, leave a handoff and exit",
    default: { write: [], run: QUERY_PROGRAMS },
    modes: [
      {
        when: ["run"],
        write: ["steward", "handoffs"],
        planned: "the repository's event log",
        run: QUERY_PROGRAMS,
      },
      { when: ["exit"], write: [], run: ["git", "ps", "kill"] },
    ],
  },
  siblings: {
    summary: "List the other clones and worktrees of this repository",
    default: { write: [], run: ["git"] },
  },
  learn: {
    summary: "Log and search what sessions have learnt",
    default: { write: ["steward"], run: ["git"] },
    modes: [{ when: ["list", "search"], write: [], run: ["git"] }],
  },
  startup: {
    summary: "Show what a new session should know",
    default: { write: [], run: QUERY_PROGRAMS },
  },
  setup: {
    summary: "Add the plugin to your agents, or take it out again",
    default: {
      write: ["store", "steward"],
      planned:
        "the plugin's folder, the settings that you agree to change, the parks' second copies",
      run: [...QUERY_PROGRAMS, ...AGENT_PROGRAMS],
      statfs: true,
    },
  },
  doctor: {
    summary: "Show what Steward found on this machine, and what to mend",
    default: { write: [], run: QUERY_PROGRAMS },
  },
  completions: {
    summary: "Print shell completions",
    default: { read: "config", write: [], run: [] },
  },
} as const satisfies Record<string, CommandGrants>;

/** The name of a file in `scripts/`, the launcher aside. */
export type CommandName = keyof typeof TABLE;

export const COMMANDS: Readonly<Record<CommandName, CommandGrants>> = TABLE;

/** The grants of each file in `hooks/`. */
export const HOOKS: Readonly<
  Record<"session_start" | "budget" | "observe" | "guard" | "snapshot" | "status_line", Grants>
> = {
  session_start: { write: ["handoffs"], run: ["git"] },
  budget: { write: ["steward"], run: [] },
  observe: { read: "config", write: ["steward"], run: [] },
  guard: { write: [], run: QUERY_PROGRAMS },
  snapshot: { write: ["store", "steward"], run: ["git"], statfs: true },
  status_line: { write: [], run: ["git", "ps"] },
};

/** The variables that Steward can see. To it and to its packages, any other is unset. */
export const VISIBLE_ENV: readonly string[] = [
  "HOME",
  "CLAUDE_*",
  "CODEX_HOME",
  "CODEX_THREAD_ID",
  "STEWARD_*",
  "SESSION_SWEEP_*",
  "XDG_CONFIG_HOME",
  "XDG_DATA_HOME",
  "GIT_*",
  "GH_HOST",
  "LD_*",
  "DYLD_*",
  "TERM",
  "DISABLE_*",
];

/** Further variables on Windows, which has no shebangs to keep short. */
export const VISIBLE_ENV_ON_WINDOWS: readonly string[] = ["USERPROFILE", "APPDATA", "LOCALAPPDATA"];

export function isCommandName(name: string): name is CommandName {
  return Object.hasOwn(COMMANDS, name);
}

/** The mode that these arguments select. Help and dry runs lose every write grant. */
export function selectMode(command: CommandName, args: readonly string[]): Mode {
  const end = args.indexOf("--");
  const words = end < 0 ? args : args.slice(0, end);
  const subcommand = words.find((word) => !word.startsWith("-"));
  const given = (word: string): boolean =>
    word.startsWith("-") ? words.some((one) => one.split("=")[0] === word) : word === subcommand;
  const { modes = [], default: usual } = COMMANDS[command];
  const mode = modes.find(({ when = [] }) => when.some(given)) ?? usual;
  if (!["--dry-run", "--help", "-h"].some(given)) return mode;
  return {
    read: mode.read,
    write: [],
    run: mode.run.filter((program) =>
      QUERY_PROGRAMS.some((one) => one === program) || (mode.fetches && program === "ssh")
    ),
  };
}
