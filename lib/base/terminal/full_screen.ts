/** A terminal that is taken over whole, and put back however the process ends. */

import { stdin } from "node:process";
import { emitKeypressEvents, type Interface } from "node:readline";
import { readEnv } from "../env.ts";
import { probeSync } from "../probe.ts";
import { ENDING_SIGNALS, exitWithChildren } from "../process/children.ts";
import { findPane } from "../process/tmux.ts";
import { harmless, redactUrls } from "../text/escape.ts";
import { excerpt } from "../text/format.ts";
import { emit, screenOf } from "./output.ts";
import { ENTER_FULL_SCREEN, LEAVE_FULL_SCREEN, type SizedScreen } from "./screen.ts";

/** A key that was pressed. */
export interface Key {
  /** Such as `Enter`, `up`, `escape` or `ctrl-c`. */
  name: string;
  /** What it types, if it does. */
  text?: string;
}

/** As Node's `readline` reports a key. */
interface Keypress {
  name?: string;
  ctrl?: boolean;
  meta?: boolean;
}

/** Standard input and output must be a terminal. */
export class FullScreen implements Disposable {
  #isOpen = true;
  #shown: string[] = [];
  #title = "";
  #isInTmux: Promise<boolean> | undefined;

  constructor() {
    stdin.setRawMode(true);
    emit(Deno.stdout, ENTER_FULL_SCREEN);
    for (const event of ["unload", "error", "unhandledrejection"]) {
      addEventListener(event, () => this[Symbol.dispose]());
    }
    for (const [signal, code] of ENDING_SIGNALS) {
      Deno.addSignalListener(signal, () => exitWithChildren(code));
    }
  }

  get screen(): SizedScreen {
    return { ...screenOf(), height: Deno.consoleSize().rows || 24 };
  }

  listen({ onKey, onResize }: { onKey(key: Key): void; onResize(): void }): void {
    let isPasting = false;
    // By default Esc takes half a second, and swallows a key that follows within it.
    emitKeypressEvents(stdin, { escapeCodeTimeout: 50 } as unknown as Interface);
    stdin.on("keypress", (text: string | undefined, { name = "", ctrl, meta }: Keypress) => {
      // Pasted text must not run commands.
      if (name.startsWith("paste-")) isPasting = name === "paste-start";
      else if (isPasting || !this.#isOpen) return;
      else if (ctrl) onKey({ name: `ctrl-${name}` });
      else if (text && !meta && harmless(text) === text) onKey({ name: text, text });
      else if (!meta || name === "escape") {
        onKey({ name: /^(return|enter)$/.test(name) ? "Enter" : name });
      }
    });
    stdin.on("end", () => onKey({ name: "ctrl-c" }));
    Deno.addSignalListener("SIGWINCH", () => {
      this.#shown = [];
      onResize();
    });
  }

  /** Shows the lines, which must be harmless and fit. Only those that have changed are written. */
  draw(lines: string[], title: string): void {
    const changes = lines.flatMap((line, index) =>
      line === this.#shown[index] ? [] : `\x1b[${index + 1}H\x1b[2K${redactUrls(line)}`
    );
    if (title !== this.#title) changes.push(`\x1b]2;${harmless(title)}\x1b\\`);
    [this.#shown, this.#title] = [lines, title];
    this.#write(changes.join(""));
  }

  /** Sounds the bell, and has the terminal show a notification if it can. */
  async ring(text: string): Promise<void> {
    this.#write("\x07");
    const notice = `\x1b]9;Steward: ${harmless(excerpt(redactUrls(text), 200))}\x1b\\`;
    this.#isInTmux ??= /^(screen|tmux)/.test(readEnv("TERM") ?? "")
      ? findPane(Deno.pid).then(Boolean)
      : Promise.resolve(false);
    // tmux passes on only what is wrapped for it.
    const wrapped = `\x1bPtmux;${notice.replaceAll("\x1b", "\x1b\x1b")}\x1b\\`;
    this.#write(await this.#isInTmux ? wrapped : notice);
  }

  #write(text: string): void {
    if (this.#isOpen && text) emit(Deno.stdout, text);
  }

  [Symbol.dispose](): void {
    // The terminal itself may have gone.
    probeSync(() => {
      this.#write(LEAVE_FULL_SCREEN);
      if (this.#isOpen) stdin.setRawMode(false);
    });
    this.#isOpen = false;
  }
}
