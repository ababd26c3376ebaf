// Issues for the mock of GitHub: viewing, commenting and closing.

export class Issues {
  #all = [];

  constructor(github) {
    Object.assign(github.handlers, {
      IssueByNumber: ({ variables: { owner, repo, number } }) => {
        const isIt = (one) => one.repository === `${owner}/${repo}` && one.number === number;
        const issue = this.#all.find(isIt);
        const found = issue ?? github.pullRequests.find(isIt);
        const repository = { hasIssuesEnabled: true, issue: found ? toNode(found, issue) : null };
        const message =
          `Could not resolve to an issue or pull request with the number of ${number}.`;
        const missing = { type: "NOT_FOUND", path: ["repository", "issue"], message };
        return { data: { repository }, errors: found ? undefined : [missing] };
      },
      CommentCreate: async ({ variables: { input } }) => {
        const issue = this.#byId(input.subjectId);
        if (issue.locked) {
          return { errors: [{ message: "Unable to create comment: it is locked" }] };
        }
        issue.comments.push(input.body);
        await issue.onComment?.();
        return { data: { addComment: { commentEdge: { node: { url: issue.url } } } } };
      },
      IssueClose: ({ variables: { input } }) => {
        this.#byId(input.issueId).state = "CLOSED";
        return { data: { closeIssue: { issue: { id: input.issueId } } } };
      },
    });
  }

  /** Adds an open issue. Its `comments` are the texts posted so far. */
  add(repo, number, fields = {}) {
    const issue = {
      repository: repo.name,
      id: `I_${this.#all.length}`,
      number,
      state: "OPEN",
      url: `https://github.com/${repo.name}/issues/${number}`,
      comments: [],
      ...fields,
    };
    this.#all.push(issue);
    return issue;
  }

  #byId(id) {
    return this.#all.find((issue) => issue.id === id);
  }
}

function toNode({ id, number, state, stateReason, url, comments = [] }, isIssue) {
  const nodes = comments.map((body) => ({ body }));
  const __typename = isIssue ? "Issue" : "PullRequest";
  return { __typename, id, number, state, stateReason, url, comments: { nodes } };
}

/** The `commits` field of a pull request whose commits have these messages. */
export function commitsField(...messages) {
  const nodes = messages.map((message) => {
    const [messageHeadline, ...body] = message.split("\n");
    return { commit: { messageHeadline, messageBody: body.join("\n").trim() } };
  });
  return { nodes };
}
