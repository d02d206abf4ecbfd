// Usage: driver.ts STACK preview|up [--expect-no-changes]
// Runs the working directory's index.ts through the Automation API, in place of the Node.js language host.

import { LocalWorkspace, Stack } from "@pulumi/pulumi/automation";
import { resolve } from "node:path";

async function program(): Promise<Record<string, unknown>> {
  return { ...(await import(resolve("index.ts"))) };
}

async function main([stackName, command, ...flags]: string[]): Promise<void> {
  const workspace = await LocalWorkspace.create({ workDir: process.cwd(), program });
  const stack = await Stack.select(stackName, workspace);
  const expectNoChanges = flags.includes("--expect-no-changes");
  const result = await (command === "up" ? stack.up() : stack.preview({ diff: true, expectNoChanges }));
  console.log(result.stdout, result.stderr);
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(String(error));
  process.exitCode = 1;
});
