"""Signs with the key that each line of its input names, and prints OK or the error.

The argument is "blocking" or "asyncio"."""

import asyncio
import sys

import mortise


async def main() -> None:
    options = mortise.Options(timeout=10, reconnect_timeout=0.3)
    hsm = None
    while key := (await asyncio.to_thread(sys.stdin.readline)).strip():
        try:
            if sys.argv[1] == "asyncio":
                hsm = hsm or mortise.AsyncClient(options)
                await hsm.sign(key, message=b"m", timeout=50)
            else:
                hsm = hsm or mortise.Client(options)
                hsm.sign(key, message=b"m", timeout=50)
            print("OK", flush=True)
        except mortise.Error as error:
            print(error.reason, error, flush=True)


asyncio.run(main())
