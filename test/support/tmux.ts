// A tmux server on a socket in a scratch world: a real terminal to draw on and type at.

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { shellCommand } from "../../lib/base/text/escape.ts";
import { readText } from "../../lib/base/files/read.ts";
import { PROJECT } from "./world.ts";

export const STEWARD = join(PROJECT, "scripts", "steward.ts");
const PATIENCE = 60_000;

export class Tmux {
  /** The server named `default` is the one that a program of this world finds unasked. */
  constructor(world, name = "default", env = {}) {
    this.world = world;
    this.env = { ...env, TERM: "xterm-256color", SHELL: "/bin/sh" };
    this.socket = join(world.root, `tmux-${Deno.uid()}`, name);
    Deno.mkdirSync(dirname(this.socket), { recursive: true, mode: 0o700 });
    world.defer(() => this.run("kill-server"));
  }

  async run(...args) {
    const own = ["-u", "-f", "/dev/null", "-S", this.socket];
    return (await this.world.spawn("tmux", [...own, ...args], { env: this.env }).finished).stdout;
  }

  /** Starts a shell command in a session of its own. */
  async open(command, { width = 80, height = 24, cwd = this.world.home } = {}) {
    const size = ["-x", `${width}`, "-y", `${height}`];
    const made = ["new-session", "-d", "-P", "-F", "#{pane_id} #{pane_pid}", "-c", cwd, ...size];
    const [id, pid] = (await this.run(...made, command)).trim().split(" ");
    return new Pane(this, id, Number(pid));
  }

  /** Attaches a client to a pane's session, from a terminal that another server provides. */
  async attach(pane) {
    const attach = shellCommand("tmux", "-u", "-S", this.socket, "attach", "-t", pane.id);
    const outer = await new Tmux(this.world, "outer").open(`env -u TMUX ${attach}`, { height: 25 });
    await outer.until("a client", async () => await this.shownPane() === pane.id);
    return outer;
  }

  /** The pane that the attached client shows. */
  async shownPane() {
    return (await this.run("list-clients", "-F", "#{pane_id}")).trim();
  }
}

class Pane {
  constructor(tmux, id, pid) {
    Object.assign(this, { tmux, id, pid });
  }

  press(...keys) {
    return this.tmux.run("send-keys", "-t", this.id, ...keys);
  }

  screen() {
    return this.tmux.run("capture-pane", "-p", "-t", this.id);
  }

  /** One of tmux's variables, such as `pane_title`. */
  async ask(name) {
    return (await this.tmux.run("display-message", "-p", "-t", this.id, `#{${name}}`)).trim();
  }

  /** Gives a function that tells all that the program has written since. */
  async record() {
    const path = join(this.tmux.world.root, `written-${this.pid}`);
    await this.tmux.run("pipe-pane", "-t", this.id, `cat > ${shellCommand(path)}`);
    return () => readText(path) ?? "";
  }

  shows(pattern) {
    return this.until(String(pattern), async () => pattern.test(await this.screen()));
  }

  async until(what, holds) {
    for (const end = Date.now() + PATIENCE; !await holds(); await sleep(50)) {
      if (Date.now() > end) assert.fail(`Waited in vain for ${what}:\n${await this.screen()}`);
    }
  }
}
