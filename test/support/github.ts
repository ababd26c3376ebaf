// GitHub's API on a socket, for the real gh to talk to. The world then needs `await using`.

import { join } from "node:path";
import { lacks, WINDOWS, write } from "./world.ts";

/** For `ignore:` in a test that needs the real gh. */
export const NO_GH = WINDOWS || lacks("gh");

export class Github {
  /** Every request: `{ operation, query, variables }`, where a REST call's operation is its route. */
  requests = [];
  /** Newest last, each with GraphQL's field names and `repository: "owner/name"`. */
  pullRequests = [];
  /** Answers by GraphQL operation name, or by route such as `GET /user`. Add to it freely. */
  handlers = {
    "GET /user": () => ({ login: "me" }),
    PullRequestList: ({ variables }) => {
      const { state, headBranch, limit, endCursor } = variables;
      const all = this.#of(variables).reverse().filter((one) =>
        (!state || state.includes(one.state)) && (!headBranch || one.headRefName === headBranch)
      );
      const end = Number(endCursor ?? 0) + limit;
      const pageInfo = { hasNextPage: end < all.length, endCursor: String(end) };
      const nodes = all.slice(end - limit, end);
      return {
        data: { repository: { pullRequests: { totalCount: all.length, nodes, pageInfo } } },
      };
    },
    PullRequestByNumber: ({ variables }) => {
      const pullRequest = this.#of(variables).find((one) => one.number === variables.pr_number);
      return pullRequest ? { data: { repository: { pullRequest } } } : {
        errors: [{ type: "NOT_FOUND", message: "Could not resolve to a PullRequest" }],
      };
    },
  };

  constructor(world) {
    const path = join(world.root, "gh.sock");
    const server = Deno.serve({ path, onListen() {} }, (request) => this.#answer(request));
    world.defer(() => server.shutdown());
    world.env.GH_CONFIG_DIR = join(world.root, "gh");
    world.env.GH_TOKEN = "dummy";
    write(join(world.env.GH_CONFIG_DIR, "config.yml"), `version: "1"\nhttp_unix_socket: ${path}\n`);
  }

  /** Adds a pull request to a repository of the world, open unless `fields` says otherwise. */
  addPullRequest(repo, fields) {
    const number = fields.number ?? this.pullRequests.length + 1;
    const pullRequest = {
      repository: repo.name,
      id: `PR_${number}`,
      number,
      state: "OPEN",
      title: `Change ${number}`,
      url: `https://github.com/${repo.name}/pull/${number}`,
      headRefName: `branch-${number}`,
      headRefOid: "0".repeat(40),
      headRepositoryOwner: { login: repo.name.split("/")[0] },
      baseRefName: "main",
      closedAt: (fields.state ?? "OPEN") === "OPEN" ? null : new Date().toISOString(),
      ...fields,
    };
    this.pullRequests.push(pullRequest);
    return pullRequest;
  }

  #of({ owner, repo }) {
    return this.pullRequests.filter(({ repository }) => repository === `${owner}/${repo}`)
      .map(({ repository: _, ...fields }) => fields);
  }

  async #answer(request) {
    const { pathname } = new URL(request.url);
    const text = await request.text();
    const body = text ? JSON.parse(text) : {};
    const operation = pathname === "/graphql"
      ? body.query.match(/(?:query|mutation)\s+(\w+)/)?.[1]
      : `${request.method} ${pathname}`;
    const call = { operation, ...body };
    this.requests.push(call);
    const answer = await this.handlers[operation]?.(call);
    if (answer instanceof Response) return answer;
    return Response.json(answer ?? { message: `No mock: ${operation}` }, {
      status: answer ? 200 : 404,
    });
  }
}
