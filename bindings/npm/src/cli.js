#!/usr/bin/env node
// `npx lunargoo`

import { spawnSync } from "node:child_process";
import { constants } from "node:os";
import { findProgram } from "./program.js";

try {
  const { error, signal, status } = spawnSync(findProgram({}), process.argv.slice(2), { stdio: "inherit" });
  if (error) throw error;
  process.exitCode = signal ? 128 + constants.signals[signal] : Number(status);
} catch (error) {
  console.error(`error: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 2;
}
