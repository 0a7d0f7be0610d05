"""Every subcommand, as `stoker --help` shows it. Each is `command` in `commands/<name>.py`."""

SECTIONS = {
    "Create and change stacks": {
        "check": "Find every mistake in a template, offline.",
        "rehearse": "Create and delete a stack in a temporary sandbox.",
        "test": "Run the *.test.yaml files in a temporary sandbox.",
        "plan": "Show what `up` would do.",
        "up": "Create, update or resume a stack.",
        "down": "Delete a stack.",
        "sweep": "Delete objects by tag, cluster or project, with no stack.",
        "rollback": "Return to the last template that worked, or to a revision.",
    },
    "Inspect stacks": {
        "list": "List the stacks.",
        "show": "Show a stack, one of its resources, or a saved plan.",
        "resources": "List a stack's resources.",
        "outputs": "Print a stack's outputs.",
        "inventory": "Print a stack's servers as an Ansible inventory.",
        "events": "Print a stack's events.",
        "history": "List a stack's revisions.",
        "diff": "Compare the inputs of two revisions.",
        "drift": "Show how the cloud differs from a stack.",
        "reach": "Say whether one end can connect to another, and why.",
        "graph": "Draw the dependency graph, or explain a dependency.",
        "report": "Write a page with a stack's network and last run.",
    },
    "Control and protect": {
        "cancel": "Stop a run from another shell.",
        "hook": "Release a resource that is paused at a hook.",
        "protect": "Forbid replacing or deleting a stack or a resource.",
        "unprotect": "Remove a protection.",
        "state": "Move, adopt or forget resources, and maintain the state.",
    },
    "More": {
        "doctor": "Check whether Stoker will work with a cloud.",
        "types": "List the resource types, or describe one.",
        "import": "Take over a stack from Heat, or make one of existing objects.",
        "serve": "Serve Heat's API.",
        "worker": "Run the service's operations, on one of many machines.",
        "sandbox": "Serve or reset the built-in cloud.",
    },
}
COMMANDS = {name: summary for section in SECTIONS.values() for name, summary in section.items()}
