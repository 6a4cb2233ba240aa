// Lets Pi see what your Vim or Neovim shows. The `vimai` command decides everything.

import { execFile } from "node:child_process";
import { Type } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const COMMAND = process.env.VIMAI_COMMAND || "vimai";
const MISSING =
  `Cannot find ${COMMAND}. To install it, run 'uv tool install .' in vimai's folder, ` +
  "or set VIMAI_COMMAND to that folder's .venv/bin/vimai.";

function vimai(args: string[], cwd: string, input = "", signal?: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(COMMAND, args, { cwd, signal, timeout: 10_000 }, (error, out, err) => {
      if (!error) resolve(out);
      else reject(new Error(error.code === "ENOENT" ? MISSING : err.trim() || error.message));
    });
    // A command that exits without reading its input must not take Pi with it.
    child.stdin?.on("error", () => {}).end(input);
  });
}

export default function (pi: ExtensionAPI) {
  pi.on("before_agent_start", async ({ prompt }, { cwd }) => {
    try {
      const reply = await vimai(["hook"], cwd, JSON.stringify({ prompt, cwd }));
      const content = JSON.parse(reply).hookSpecificOutput.additionalContext;
      return { message: { customType: "vimai", content, display: false } };
    } catch {
      // There is nothing to add, and the prompt goes ahead.
    }
  });

  pi.registerTool({
    name: "editor_context",
    label: "Editor",
    description:
      "See what the user's Vim or Neovim shows now, with unsaved changes: the file, cursor, " +
      "selection, diagnostics, quickfix list, windows and buffers. Read-only.",
    parameters: Type.Object({
      full: Type.Optional(Type.Boolean({ description: "More lines, if something was cut." })),
    }),
    async execute(_id, { full }, signal, _onUpdate, { cwd }) {
      const text = await vimai(full ? ["context", "--full"] : ["context"], cwd, "", signal);
      return { content: [{ type: "text", text }], details: {} };
    },
  });

  pi.registerCommand("editor", {
    description: "Show what Pi sees of your Vim or Neovim",
    handler: (_arguments, { cwd, ui }) =>
      vimai(["context", "--full"], cwd).then(
        (text) => ui.notify(text, "info"),
        (error) => ui.notify(error.message, "error"),
      ),
  });
}
