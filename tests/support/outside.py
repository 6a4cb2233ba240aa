"""What the tests that read an editor from outside share."""

import json


def quit_editor(editor):
    editor.press("ZQ")
    editor.process.wait(30)


def hook(machine, prompt="explain this file", cwd=None, **env):
    """The context that the hook adds to a prompt, or None."""
    event = json.dumps({"prompt": prompt, "cwd": str(cwd or machine.project)})
    done = machine.run("hook", stdin=event, env=env, cwd=machine.root)
    assert (done.returncode, done.stderr) == (0, "")
    if not done.stdout:
        return None
    output = json.loads(done.stdout)["hookSpecificOutput"]
    assert output["hookEventName"] == "UserPromptSubmit"
    return output["additionalContext"]
