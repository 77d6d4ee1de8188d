"""The same job in each library: a PDF on disk, and some turns of conversation about it.

Each function sets up a client, and gives a function that holds one conversation.
Run as a program, this is the cold process:  python senders.py LIBRARY URL PDF
"""

import base64
import sys

QUESTION = "What is the total?"
MODEL = "gpt-5"


def encoded(path):
    with open(path, "rb") as file:
        return base64.b64encode(file.read()).decode()


def openai_message(path):
    file = {"filename": "a.pdf", "file_data": f"data:application/pdf;base64,{encoded(path)}"}
    parts = [{"type": "file", "file": file}, {"type": "text", "text": QUESTION}]
    return {"role": "user", "content": parts}


def with_chat_messages(message_class, file_class, send):
    def converse(path, turns=1):
        parts = [file_class.from_file_path(path), QUESTION]
        history = [message_class.from_user(content_parts=parts)]
        for _ in range(turns):
            history += [reply := send(history), message_class.from_user(QUESTION)]
        return reply.text

    return converse


def filecontent(url):
    from filecontent import ChatMessage, Client, FileContent

    client = Client(f"openai-chat/{MODEL}", base_url=url, api_key="k", profile="openai-chat")
    return with_chat_messages(ChatMessage, FileContent, client.chat)


def haystack(url):
    from haystack.components.generators.chat import OpenAIChatGenerator
    from haystack.dataclasses import ChatMessage, FileContent
    from haystack.utils import Secret

    generator = OpenAIChatGenerator(Secret.from_token("k"), MODEL, api_base_url=url)
    return with_chat_messages(ChatMessage, FileContent, lambda m: generator.run(m)["replies"][0])


def openai(url):
    from openai import OpenAI

    client = OpenAI(base_url=url, api_key="k")

    def converse(path, turns=1):
        history = [openai_message(path)]
        for _ in range(turns):
            text = (
                client.chat.completions.create(model=MODEL, messages=history)
                .choices[0]
                .message.content
            )
            history += [
                {"role": "assistant", "content": text},
                {"role": "user", "content": QUESTION},
            ]
        return text

    return converse


def langchain(url):
    from langchain_core.messages import HumanMessage
    from langchain_openai import ChatOpenAI

    model = ChatOpenAI(model=MODEL, base_url=url, api_key="k", use_responses_api=False)

    def converse(path, turns=1):
        file = {"type": "file", "base64": encoded(path), "mime_type": "application/pdf"}
        history = [HumanMessage([file | {"filename": "a.pdf"}, {"type": "text", "text": QUESTION}])]
        for _ in range(turns):
            history += [reply := model.invoke(history), HumanMessage(QUESTION)]
        return reply.content

    return converse


def pydantic_ai(url):
    from pydantic_ai import Agent, BinaryContent
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    agent = Agent(OpenAIChatModel(MODEL, provider=OpenAIProvider(base_url=url, api_key="k")))

    def converse(path, turns=1):
        result = agent.run_sync([BinaryContent.from_path(path), QUESTION])
        for _ in range(turns - 1):
            result = agent.run_sync(QUESTION, message_history=result.all_messages())
        return result.output

    return converse


if __name__ == "__main__":
    library, url, path = sys.argv[1:]
    assert globals()[library](url)(path) == "ok"
