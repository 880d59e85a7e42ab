"""What only an awaited fetch has. The other tests of retrieval run on its driver too."""

import asyncio
import threading

import pytest

import w4f
from tests.retrieval import chromium
from tests.retrieval.servers import Accounts, Reply
from tests.retrieval.test_requests import PAGE, spec
from w4f.compiler import check
from w4f.compiler.package import package_files
from w4f.hel.diagnostics import Source

pytestmark = pytest.mark.usefixtures("credentials")


def test_calls_and_links_run_side_by_side_behind_one_login(serve):
    together = threading.Barrier(4)

    def page(seen):
        together.wait(60)
        return f"<h1>{seen.path}</h1><a href='{seen.path}/more'>"

    accounts = Accounts(page)
    server, wrapper = serve(otherwise=accounts), spec(Accounts.SPEC)

    async def main():
        async with wrapper.AsyncSession() as session:
            pages = await asyncio.gather(*(session.call(wrapper.get, url=f"{server.url}/{at}") for at in range(4)))
            return await asyncio.gather(*(each.next.afetch(session=session) for each in pages))

    assert [each.title for each in asyncio.run(main())] == [f"/{at}/more" for at in range(4)]
    assert accounts.logins == 1


def test_without_a_session_the_wrappers_own_cookies_count(serve, tmp_path):
    server = serve({"/": Reply("<a href=/b><img src=/c.png>", headers={"Set-Cookie": "a=1"})}, PAGE)
    rules = "next: Link[Page] | None = a.click(); picture: File | None = img.getAttr(src);"
    wrapper = w4f.loads(f'RETRIEVAL_RULES {{ get(url: Url) {{ URL: "$url$"; }} }} EXTRACTION_RULES {{ {rules} }}')
    page = wrapper.get(server.url)
    assert asyncio.run(page.next.afetch()).next is None
    assert asyncio.run(page.picture.asave(tmp_path)).read_text() == PAGE
    assert [each.headers["cookie"] for each in server.log[1:]] == ["a=1", "a=1"]


def test_a_session_that_is_open_in_one_loop_refuses_another(serve):
    server, wrapper = serve(otherwise=PAGE), spec()
    session = wrapper.AsyncSession()
    with asyncio.Runner() as first:
        page = first.run(session.call(wrapper.get, server.url))
        with pytest.raises(RuntimeError, match="serves one event loop"):
            asyncio.run(session.call(wrapper.get, server.url))
        first.run(session.aclose())
    with asyncio.Runner() as second:
        assert second.run(session.call(wrapper.get, server.url)) == page
        second.run(session.aclose())


def test_a_blocking_call_refuses_an_async_session(serve):
    wrapper = spec()
    with pytest.raises(TypeError, match="this call blocks"):
        wrapper.get(serve().url, session=wrapper.AsyncSession())


@pytest.mark.parametrize("start", [b"", b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n<h1>"], ids=["head", "body"])
def test_cancelling_closes_the_connection_and_frees_its_turn(site, start):
    asked, closed, wrapper = threading.Event(), threading.Event(), spec(options="concurrency: 1;")

    def stall(request):
        yield start
        asked.set()
        try:
            request.connection.recv(1)
        except ConnectionResetError:
            pass
        closed.set()

    site.routes["/stall"] = stall

    async def main():
        async with wrapper.AsyncSession() as session:
            tasks = [asyncio.create_task(session.call(wrapper.get, f"{site.url}/stall")) for _ in range(2)]
            assert await asyncio.to_thread(asked.wait, 60)
            for task in reversed(tasks):
                task.cancel()
            await asyncio.wait(tasks)
            assert all(task.cancelled() for task in tasks)
            assert await asyncio.to_thread(closed.wait, 10)
            return await session.call(wrapper.get, site.page("/", PAGE))

    assert asyncio.run(main()).title == "Hello"
    assert site.targets == ["/stall", "/"]


@pytest.mark.slow
def test_cancelling_closes_the_tab(serve):
    chromium.program()
    asked = threading.Event()
    server = serve({"/": "<script>fetch('/running')</script>", "/running": lambda seen: asked.set() or ""})
    wrapper = spec('shown(url: Url) { URL: "$url$"; WAIT: css("li"); }', "timeout: 120;")

    async def main():
        async with wrapper.AsyncSession() as session:
            task = asyncio.create_task(session.call(wrapper.shown, server.url))
            assert await asyncio.to_thread(asked.wait, 60)
            (driver,) = session.drivers._drivers.values()
            context = driver._browser._context
            assert len(context.pages) == 1
            task.cancel()
            await asyncio.wait([task])
            assert (task.cancelled(), context.pages) == (True, [])

    asyncio.run(main())


def test_a_package_that_fetches_nothing_has_none_of_it():
    files = package_files(check(Source("EXTRACTION_RULES { title = h1.txt; }")), "plain")
    assert [path for path, data in files.items() if b"import asyncio" in data or b"class AsyncSession" in data] == []
