/** What a command can change. A program that is not known here can change all that it names. */

import type { ScriptCommand } from "./script.ts";

/** Stands for the checkout that a command runs in, where it names no path in it. */
export const HERE = "";

const names = (text: string): string[] => text.trim().split(/\s+/);

/** Programs that change no file, but for one given to `-o`, and words of the shell that run none. */
const READERS = names(`
  cat bat tac head tail less more nl wc cut tr paste join comm column fold rev uniq sort iconv
  grep egrep fgrep rg ag ack diff cmp jq strings xxd od hexdump base64 zcat zgrep md5 md5sum shasum
  sha1sum sha256sum cksum ls tree du df stat file realpath readlink dirname basename pwd which cloc
  echo printf test [ [[ true false : cd pushd popd for read done fi } source . type dir sleep
  get-content gc get-childitem gci get-item select-string test-path write-output set-location
`);

/** Programs that only read, unless an argument is like this. */
const READERS_UNLESS: Readonly<Record<string, RegExp>> = {
  sed: /^(-[a-z]*i|--in-place)/i,
  awk: /^inplace$/,
  yq: /^(-[a-z]*i|--inplace)/,
  find: /^-(delete|fprint)/,
  fd: /^(-x|--exec)/i,
};

/** Programs that write to their last operand. */
const COPIERS = names("cp rsync scp install ln ditto copy copy-item");

const GIT_READERS = names(`
  log show diff status grep blame shortlog describe archive format-patch bundle ls-files ls-tree
  ls-remote cat-file rev-parse rev-list merge-base for-each-ref show-ref diff-tree range-diff config
  remote fetch clone
`);

/** Subcommands that both list and change, in the forms that list. */
const GIT_LISTING =
  /^((stash|worktree) (list|show)\b.*|reflog(?! (expire|delete|drop)).*|(branch|tag)( (-[avrl]+|--(list|all|show-current|(no-)?merged|contains|sort|format)\b.*))*)$/s;

/** Subcommands whose operands may be other checkouts. A patch or a remote is only read. */
const GIT_PATH_TAKERS = names("worktree submodule rm mv clean");

/** The paths that a command names and can change, as they were written, from its folder. */
export function pathsWritten({ program, prefix, args, outputs }: ScriptCommand): string[] {
  return [...outputs, ...program === "" ? [] : writtenBy(program, args, prefix)];
}

function writtenBy(program: string, args: string[], prefix: string[]): string[] {
  const operands = args.filter((arg) => !arg.startsWith("-"));
  if (READERS.includes(program)) {
    return /^(sort|iconv|tree|base64)$/.test(program) ? valuesOf(args, "-o", "--output") : [];
  }
  if (program === "git") return writtenByGit(args, prefix.slice(1));
  if (Object.hasOwn(READERS_UNLESS, program)) {
    const at = program === "find" ? args.findIndex((arg) => /^-(exec|ok)/.test(arg)) : -1;
    const [inner, ...innerArgs] = at < 0 ? [] : args.slice(at + 1);
    const end = innerArgs.findIndex((arg) => arg === ";" || arg === "+");
    const written = inner
      ? writtenBy(inner, end < 0 ? innerArgs : innerArgs.slice(0, end), [])
      : [];
    const writes = written.includes("{}") || args.some((arg) => READERS_UNLESS[program]?.test(arg));
    return writes ? [HERE, ...operands] : written;
  }
  if (COPIERS.includes(program) && !args.includes("--remove-source-files")) {
    const flags = [...program === "rsync" ? [] : ["-t"], "--target-directory", "-destination"];
    const named = valuesOf(args, ...flags);
    const notValues = args.filter((arg, at) =>
      !arg.startsWith("-") && !/^--(exclude|include|filter)$/.test(args[at - 1] ?? "")
    );
    return named.length > 0 ? named : notValues.slice(-1);
  }
  if (program === "dd") return valuesOf(args, "of");
  if (program === "zip" && !args.includes("-m")) return operands.slice(0, 1);
  if (program === "unzip") return [HERE, ...valuesOf(args, "-d")];
  if (program === "patch") return [HERE, ...args.filter((_, at) => args[at - 1] !== "-i")];
  if (program === "tar" && !args.includes("--remove-files")) {
    return writtenByTar(args);
  }
  return [HERE, ...prefix, ...args.map((arg) => arg.replace(/^[\w-]+=/, ""))];
}

function writtenByTar([first = "", ...rest]: string[]): string[] {
  // The first flags need no dash.
  const args = [first.replace(/^-?/, "-"), ...rest];
  const has = (flag: RegExp): boolean => args.some((arg) => flag.test(arg));
  if (has(/^(-[a-z]*x|--extract)/)) return [HERE, ...valuesOf(args, "-C", "--directory")];
  const fileFlags = args.filter((arg) => /^-[a-z]*f$/.test(arg));
  return has(/^(-[a-z]*c|--create)/) ? valuesOf(args, "--file", ...fileFlags) : [];
}

function writtenByGit(args: string[], variables: string[]): string[] {
  const takesValue = /^(-C|-c|--git-dir|--work-tree)$/;
  const at = args.findIndex((arg, at) =>
    !arg.startsWith("-") && !takesValue.test(args[at - 1] ?? "")
  );
  const [options, [subcommand = "", ...rest]] = [args.slice(0, at), args.slice(at)];
  if (at < 0 || GIT_READERS.includes(subcommand)) return [];
  if (GIT_LISTING.test(args.slice(at).join(" "))) return [];
  const folder = valuesOf(options, "-C").reduce(within, HERE);
  const paths = [
    ...variables,
    ...valuesOf(options, "--git-dir", "--work-tree"),
    ...GIT_PATH_TAKERS.includes(subcommand) ? rest : [],
  ];
  return [
    folder,
    ...paths.filter((path) => !path.startsWith("-")).map((path) => within(folder, path)),
  ];
}

/** A path from a folder, either of which may be relative. */
function within(folder: string, path: string): string {
  return /^([a-z]:)?[\\/]/i.test(path) ? path : folder === HERE ? path : `${folder}/${path}`;
}

/** The values of a flag, given as `FLAG VALUE` or `FLAG=VALUE`. PowerShell's are in lower case. */
function valuesOf(args: readonly string[], ...flags: string[]): string[] {
  return args.flatMap((arg, at) => {
    const [flag = "", ...value] = arg.split("=");
    if (!flags.includes(flag.length > 2 ? flag.toLowerCase() : flag)) return [];
    return value.length > 0 ? value.join("=") : args[at + 1] ?? [];
  });
}
