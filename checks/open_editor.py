"""Starts the editor of an installed command, and fails unless it serves its page: open_editor.py COMMAND"""

import json
import os
import subprocess
import sys
import urllib.request

command = sys.argv[1]
alone = {"PATH": os.path.dirname(command)}
with subprocess.Popen([command, "edit", "--no-open", "--json"], stdout=subprocess.PIPE, env=alone) as editor:
    try:
        address = json.loads(editor.stdout.readline())["address"]
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        assert b"main.js" in fetch(address).read()
        assert b"WebGLRenderer" in fetch(address + "main.js").read()
    finally:
        editor.terminate()
