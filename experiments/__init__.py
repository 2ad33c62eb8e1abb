"""The config, the tasks, the session loop, the rig and the session files."""
