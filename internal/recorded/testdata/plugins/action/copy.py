"""Takes the place of the copy action, to which the template action hands its text. It spares a case two modules' start."""
from pathlib import Path

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        source, target = (Path(self._task.args[name]) for name in ("src", "dest"))
        return {"size": target.write_bytes(source.read_bytes())}
