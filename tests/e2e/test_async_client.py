import asyncio
import inspect
from contextlib import aclosing

import pytest

from lifeservice import AsyncClient, Client, Command, Conflict
from tests.support.processes import RedisServer


def public(cls):
    return {name for name, _ in inspect.getmembers(cls, inspect.isfunction) if name[0] != "_"}


def test_it_has_the_methods_of_the_client():
    assert public(AsyncClient) == public(Client)


def test_writers_race_while_a_reader_follows(lifectl, client):
    async def main():
        async with AsyncClient(home=lifectl.home) as client:
            start = await client.position()
            await client.new("pet", "rex", preset="easy")
            tries = [client.send("rex", "feed", expected_version=1) for _ in range(8)]
            results = await asyncio.gather(*tries, return_exceptions=True)
            assert sum(isinstance(each, Conflict) for each in results) == 7
            async with aclosing(client.all_events(start, follow=True)) as records:
                assert [(await anext(records))["version"] for _ in range(2)] == [1, 2]
            assert len([each async for each in client.events("rex")]) == 2

    asyncio.run(main())


def test_a_cancel_ends_the_call_itself_and_frees_a_subscription(tmp_path):
    async def main(server):
        async with AsyncClient(server.url) as client:
            id = await client.store(Command("rex", "new", kind="pet"))  # Nobody will answer it.
            for waiting in (client.outcome(id), anext(client.subscribe("s"))):
                with pytest.raises(TimeoutError):
                    await asyncio.wait_for(waiting, 0.3)
            assert not server.redis.exists("lifectl:reader:s")
            await asyncio.sleep(0.5)
            server.redis.config_resetstat()
            await asyncio.sleep(0.5)
            assert "cmdstat_xread" not in server.redis.info("commandstats")

    with RedisServer(tmp_path) as server:
        asyncio.run(main(server))
