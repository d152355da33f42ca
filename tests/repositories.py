"""Small git repositories for tests, untouched by the settings of whoever runs them."""

import os
import shutil
import subprocess

import pytest

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(*words):
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
    author = ("-c", "user.name=Tester", "-c", "user.email=tester@example.invalid")
    ran = subprocess.run(["git", *author, *words], env=env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def commit_all(message="Change"):
    git("add", "-A")
    git("commit", "--allow-empty", "-m", message)
    return git("rev-parse", "HEAD")
