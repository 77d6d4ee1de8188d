"""AWS Signature Version 4, for Bedrock without a bearer token."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable

from ..errors import AuthenticationError, MissingExtraError
from ..providers.table import aws_region


class AwsSigner:
    """Finding credentials may read files or ask a server, so none of this runs on an event loop."""

    def __init__(self, host: str) -> None:
        try:
            import botocore.session
        except ImportError:
            purpose = "Bedrock without AWS_BEARER_TOKEN_BEDROCK"
            raise MissingExtraError.of("bedrock", purpose) from None
        self._session = botocore.session.get_session()
        in_host = re.search(r"bedrock-runtime(?:-fips)?\.([\w-]+)\.", host)
        self._region = in_host[1] if in_host else aws_region()

    def headers(self, method: str, url: str, content: Iterable[bytes]) -> dict[str, str]:
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest
        from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

        try:
            if (credentials := self._session.get_credentials()) is None:
                raise NoCredentialsError
            frozen = credentials.get_frozen_credentials()
        except (BotoCoreError, ClientError) as error:
            raise AuthenticationError(
                f"There are no AWS credentials ({type(error).__name__}): "
                "configure them, or set AWS_BEARER_TOKEN_BEDROCK."
            ) from None
        digest = hashlib.sha256()
        for piece in content:
            digest.update(piece)
        # Given the hash, botocore does not need the body in one piece.
        request = AWSRequest(method, url, {"X-Amz-Content-SHA256": digest.hexdigest()})
        region = self._region or "us-east-1"
        SigV4Auth(frozen, "bedrock", region).add_auth(request)
        return {name.lower(): value for name, value in request.headers.items()}
