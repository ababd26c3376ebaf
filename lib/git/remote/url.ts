/** A repository on a host, as a remote's URL names it. Never holds a credential. */
export interface HostedRepository {
  host: string;
  /** The first segment of the path: the account or the top group. */
  owner: string;
  /** The rest of the path, less `.git`. */
  name: string;
}

const WITH_SCHEME = /^[a-z][a-z0-9+.-]*:\/\/(?:[^/]*@)?(\[[^\]/]+\]|[^/:]+)(?::\d*)?\/([^?#]+)/i;
// A single letter before the colon is a Windows drive.
const SCP_LIKE = /^(?:[^/]*@)?(\[[^\]/]+\]|[^/\\:]{2,}):(?!\/\/)(.+)$/;

/** Parses a remote's URL. Gives undefined for a local path, or one that names no owner. */
export function parseRemoteUrl(url: string): HostedRepository | undefined {
  if (isLocalUrl(url)) return undefined;
  const [, host, path] = WITH_SCHEME.exec(url.trim()) ?? SCP_LIKE.exec(url.trim()) ?? [];
  const [owner, ...rest] = path?.split("/").filter(Boolean) ?? [];
  const name = rest.join("/").replace(/\.git$/i, "");
  return host && owner && name ? { host: host.toLowerCase(), owner, name } : undefined;
}

/** Whether the URL is a path on this machine. */
export function isLocalUrl(url: string): boolean {
  return /^file:\/\//i.test(url) || !(url.includes("://") || SCP_LIKE.test(url));
}
