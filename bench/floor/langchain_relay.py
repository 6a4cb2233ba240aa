"""For each line of input, print the endpoint's answer, with LangChain as it comes."""

import os
import sys

from langchain_openai import ChatOpenAI

model = ChatOpenAI(model="bench", base_url=os.environ["OPENAI_BASE_URL"], api_key=lambda: "none")
for question in sys.stdin:
    for chunk in model.stream(question):
        print(chunk.content, end="", flush=True)
