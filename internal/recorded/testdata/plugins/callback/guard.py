"""An Ansible callback that ends a recorded run before a task that could act beyond the case's folder."""
import os
import re

from ansible.plugins.callback import CallbackBase

HARMLESS = """k8s k8s_info template copy set_fact include_vars assert fail debug add_host group_by meta
    validate_argument_spec include_tasks include_role import_tasks import_role""".split()
REACHING = re.compile(r"'(kubeconfig|host|proxy|context|validate|_raw_params|_variable_params)'|'src': '\w+://")
INSIDE = re.compile(r"(?:\{\{ playbook_dir \}\}/)?((?:[\w-]+/)*)[\w-][\w.-]*")


def objection(task):
    action = task.action.split(".")[-1]
    if action not in HARMLESS + os.environ["GUARD_ALLOWS"].split():
        return f"the action {task.action} is not run"
    if action not in ("k8s", "k8s_info", "template", "copy"):
        return None
    arguments = {name: value for name, value in task.args.items() if "definition" not in name}
    if found := REACHING.search(str([arguments, task.module_defaults])):
        return f"{found[0]} could lead {action} elsewhere"
    if action in ("template", "copy"):
        if not (inside := INSIDE.fullmatch(str(arguments.get("dest")))):
            return f"{arguments.get('dest')} could be outside the case's folder"
        os.makedirs(os.path.join(task.get_loader().get_basedir(), inside[1]), exist_ok=True)


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0

    def v2_playbook_on_task_start(self, task, is_conditional=False):
        try:
            reason = objection(task)
        except Exception as error:  # Ansible would only warn, and go on
            reason = repr(error)
        if reason:
            with open(os.environ["GUARD_REPORT"], "w") as report:
                report.write(reason)
            os._exit(1)

    v2_playbook_on_handler_task_start = v2_playbook_on_task_start
