"""For each line of input, print the endpoint's answer, with the standard library alone."""

import json
import os
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

url = urlsplit(os.environ["OPENAI_BASE_URL"])
connection = HTTPConnection(url.netloc)
for question in sys.stdin:
    body = json.dumps({"stream": True, "messages": [{"role": "user", "content": question}]})
    connection.request("POST", f"{url.path}/chat/completions", body.encode())
    for line in connection.getresponse():
        if line.startswith(b"data: {"):
            text = json.loads(line[6:])["choices"][0]["delta"].get("content", "")
            print(text, end="", flush=True)
