// A real sshd on loopback that leads into a world, with keys and settings of its own.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { posixWord } from "../../lib/base/text/escape.ts";
import { BASE_ENV } from "./isolate.ts";
import { findProgram, lacks, PROJECT, write } from "./world.ts";

const SSHD = findProgram("sshd") ?? "/usr/sbin/sshd";

export const NO_SSH = lacks("ssh") || (!existsSync(SSHD) && !BASE_ENV.CI);

function writeScript(path, text) {
  Deno.chmodSync(write(path, `#!/bin/sh\n${text}\n`), 0o755);
  return path;
}

/** Puts `steward` in a folder of the world's home that is not on its PATH. Gives its path. */
export function installSteward(world, folder = ".nvm/versions/node/v24.0.0/bin") {
  const launcher = posixWord(join(PROJECT, "scripts", "steward.ts"));
  return writeScript(join(world.home, folder, "steward"), `exec ${launcher} "$@"`);
}

/**
 * Makes `ssh devbox` in the world `from` lead to the world `to`. Any other name leads there too,
 * as an unknown host. Both programs find `~/.ssh` without looking at HOME, so each is given all its files by name.
 */
export async function connect(from, to) {
  const folder = join(to.root, "sshd");
  const at = (name) => join(folder, name);
  Deno.mkdirSync(folder);
  for (const key of ["host", "user"]) {
    await to.spawn("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", at(key)]).finished;
  }
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = listener.addr;
  listener.close();
  const env = Object.entries(to.env).map((pair) => posixWord(pair.join("="))).join(" ");
  const enter = writeScript(
    at("enter"),
    `echo $$ >> ${at("logins")}; cd "$HOME" && exec env -i ${env} sh -c "$SSH_ORIGINAL_COMMAND"`,
  );
  write(
    at("sshd_config"),
    `ListenAddress 127.0.0.1:${port}\nHostKey ${at("host")}\nPidFile none\nUsePAM no\n` +
      `AuthorizedKeysFile ${at("user.pub")}\nAuthenticationMethods publickey\nStrictModes no\n` +
      `PermitUserRC no\nDisableForwarding yes\nSetEnv "HOME=${to.home}"\nForceCommand ${enter}\n`,
  );
  write(at("known_hosts"), `[127.0.0.1]:${port} ${Deno.readTextFileSync(at("host.pub"))}`);
  write(
    at("ssh_config"),
    "Host !devbox *\nUserKnownHostsFile /dev/null\n" +
      `Host *\nHostName 127.0.0.1\nPort ${port}\nIdentityFile ${at("user")}\n` +
      `IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile ${at("known_hosts")}\n` +
      "GlobalKnownHostsFile /dev/null\nStrictHostKeyChecking yes\nUpdateHostKeys no\nBatchMode yes\n" +
      "KexAlgorithms curve25519-sha256\n",
  );
  const ssh = `${findProgram("ssh")} -F ${at("ssh_config")}`;
  from.shadow("ssh", `exec ${ssh} "$@"`);

  const server = new Deno.Command(SSHD, {
    args: ["-D", "-e", "-f", at("sshd_config")],
    clearEnv: true,
    stdin: "null",
    stderr: "piped",
  }).spawn();
  const log = server.stderr.getReader();
  const first = new TextDecoder().decode((await log.read()).value);
  log.releaseLock();
  const drained = server.stderr.pipeTo(new WritableStream());
  assert.match(first, /Server listening/);
  to.defer(async () => {
    server.kill();
    await Promise.all([server.status, drained]);
  });
  const logins = () => Deno.readTextFileSync(at("logins")).trim().split("\n").length;
  return { ssh, logins };
}
