import assert from "node:assert/strict";
import { findSecrets, redactSecrets, secretByName } from "../../lib/text/secrets.ts";

// Each secret is put together here, so that no scanner takes this file for a leak.
const RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
const KEY_HEADER = ["-----BEGIN RSA PRIVATE", "KEY-----"].join(" ");

Deno.test("a file's name tells a secret from its template", () => {
  for (
    const name of [
      ".env",
      "api\\.ENV.local",
      "prod.env",
      "ssh/id_ed25519",
      "tls.key",
      "credentials.json",
    ]
  ) {
    assert.ok(secretByName(name), name);
  }
  for (const name of [".env.example", "id_rsa.pub", "src/env.ts", "lib/secrets.ts", "cert.pem"]) {
    assert.equal(secretByName(name), undefined, name);
  }
});

Deno.test("a secret is found on its line, and redacted", () => {
  for (
    const secret of [
      `ghp_${RANDOM}`,
      `sk-ant-api03-${RANDOM}`,
      `AKIA${RANDOM.slice(0, 16).toUpperCase()}`,
      `postgres://app:${RANDOM}@db/app`,
      `Authorization: Bearer ${RANDOM}`,
      `"api_key": "${RANDOM}"`,
      `DB_PASSWORD=${RANDOM}`,
      `{"password": "${RANDOM.slice(0, 8)}.${RANDOM.slice(8, 14)}"}`,
      `DB_PASS=${RANDOM.slice(0, 16)}`,
      `SECRET_KEY_BASE=${RANDOM.repeat(4)}`,
      `STRIPE_KEY="${RANDOM}"`,
      `client_secret_prod: ${RANDOM}`,
      `_auth=${btoa("user:password")}`,
      `${KEY_HEADER}\n${RANDOM}\n-----END`,
    ]
  ) {
    const text = `One\r\nTwo ${secret} three`;
    assert.deepEqual(findSecrets(text).map(({ line }) => line), [2], secret);
    assert.match(redactSecrets(text), /^One\r\nTwo .*\[redacted\].* three$/);
    assert.doesNotMatch(redactSecrets(text), /c3D4/i);
  }
});

Deno.test("placeholders, code and talk about secrets are none", () => {
  for (
    const text of [
      "token = process.env.GITHUB_TOKEN",
      `cache_key: ${RANDOM}, PUBLIC_KEY=${RANDOM}, token_id=${RANDOM}, bypass=${RANDOM}`,
      "const secret = readSha256Base64Key();",
      "API_KEY=<your key>, password: ${DB_PASSWORD}",
      `ghp_${"x".repeat(36)}`,
      "postgres://postgres:postgres@localhost/app and git@github.com:me/app",
      `The file starts with ${KEY_HEADER}.`,
      "task-runner-for-the-long-2026-q1-migration-of-accounts",
    ]
  ) assert.deepEqual(findSecrets(text), [], text);
});
