"""A function-calling loop, for OpenAI or any service with its API (DeepSeek, Qwen, Ollama, vLLM).

pip install openai httpx
export OPENAI_API_KEY=... OPENAI_BASE_URL=... MODEL=...
python examples/function_calling.py "What is new in Python?"
"""

import os
import sys

import httpx
from openai import OpenAI

MAX_ROUNDS = 12


def answer(question: str, webtools: httpx.Client) -> str:
    model = OpenAI()
    tools = webtools.get("/tools").raise_for_status().json()
    messages: list = [{"role": "user", "content": question}]
    for _ in range(MAX_ROUNDS):
        completion = model.chat.completions.create(model=os.environ["MODEL"], messages=messages, tools=tools)
        message = completion.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            print(call.function.name, call.function.arguments, file=sys.stderr)
            # Post the arguments as they are, and pass on the body whatever the status: an error says what to try.
            reply = webtools.post(f"/tools/{call.function.name}", content=call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": reply.text})
    raise SystemExit(f"No answer after {MAX_ROUNDS} rounds.")


if __name__ == "__main__":
    key = os.environ.get("WEBTOOLS_API_KEY")
    with httpx.Client(
        base_url=os.environ.get("WEBTOOLS_URL", "http://127.0.0.1:8000"),
        headers={"Authorization": f"Bearer {key}"} if key else {},
        timeout=600,
        trust_env=False,  # A proxy for the model's API is not the way to a local service.
    ) as client:
        print(answer(" ".join(sys.argv[1:]), client))
