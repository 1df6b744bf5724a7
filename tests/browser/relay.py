"""A slow link: a relay on this computer that holds each chunk for half a round trip."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from copy import copy
from urllib.parse import urlsplit


@contextmanager
def over_a_slow_link(lab, round_trip=0.1):
    loop = asyncio.new_event_loop()

    async def carry(reader, writer):
        with suppress(ConnectionError):
            while chunk := await reader.read(1 << 16):
                loop.call_later(round_trip / 2, lambda chunk=chunk: writer.is_closing() or writer.write(chunk))
        loop.call_later(round_trip, writer.close)

    async def connect(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", urlsplit(lab.url).port)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    threading.Thread(target=loop.run_forever, daemon=True).start()
    server = asyncio.run_coroutine_threadsafe(asyncio.start_server(connect, "127.0.0.1", 0), loop).result()
    slow = copy(lab)
    slow.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    try:
        yield slow
    finally:
        loop.call_soon_threadsafe(server.close)
