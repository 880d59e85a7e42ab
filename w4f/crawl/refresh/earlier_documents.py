"""The pages of a job's pass before the last, which show a site as it was before a redesign."""

from __future__ import annotations

from collections.abc import Generator

from ...runtime.document import Document
from ..job import Job
from ..store import open_store
from ..stored_pages.bodies import Unpacker
from ..stored_pages.documents import document_of
from .passes import read_passes


def earlier_documents(job: Job, kind: str) -> Generator[Document, None, None]:
    """Those of this kind that gave a result, in the order in which they were found. A job of one pass has none."""
    with open_store(job.path) as store, store.transaction(writes=False):
        unpacker = Unpacker(store)
        for earlier in read_passes(store)[-2:-1]:
            for state, _, stored in store.in_pass(earlier.number).documents(kind):
                if state == "done" and stored.body is not None:
                    yield document_of(stored, unpacker.unpack(stored.body))
