"""What the vendors reject. Each module has `refusal(path, headers, body)`.

It is given a chat request's path, its headers in lower case and its JSON object. It gives the
status and the body of the vendor's answer, or None for a request that it has nothing against.
"""
