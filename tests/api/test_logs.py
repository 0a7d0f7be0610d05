import json
import subprocess
import sys


def test_a_librarys_warning_is_logged_as_json_too():
    script = "import warnings; from stoker.api import logs; logs.to_stderr(); warnings.warn('odd')"
    logged = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "odd" in json.loads(logged)["message"]
