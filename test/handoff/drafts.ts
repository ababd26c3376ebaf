// Drafts that several tests of handoffs share.

/** A clean note. */
export function noteDraft(
  { title = "Retry logins", goal = "Make logins retry", state = "Half done." } = {},
) {
  return `---
title: ${title}
goal: ${goal}
---

# Handoff: ${title}

## Goal

Logins survive a dropped connection.

## Current state

${state}

## Next steps

1. Add the backoff.

## Open questions / blockers

None.

## Key context

The server allows five tries.

## Pointers

- src/app.js

## Suggested skills

None.
`;
}

/** Put together here, so that no scanner takes this file for a leak. */
export const GITHUB_TOKEN = ["ghp", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].join("_");
