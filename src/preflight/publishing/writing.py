"""Publishes, and undoes. Each job may be cut off anywhere and run again, since a source's writes may be repeated."""

import time
from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import update

from preflight.connections.contract import ConnectionFailure, Source, changed
from preflight.connections.reading import is_private
from preflight.connections.records import UNDER_WAY, PublishedFile, Role
from preflight.connections.sources import open_source
from preflight.connections.tables import Connection, Publication
from preflight.connections.wordpress.links import relinked
from preflight.connections.wordpress.posts import StoredPost, post_at
from preflight.connections.wordpress.site import WordPress
from preflight.fixes.reading import source_file
from preflight.fixes.tables import Fix
from preflight.inventory.tables import Item
from preflight.inventory.versions import KeptFile
from preflight.monitors.second_looks import look_at_item
from preflight.pipeline.sources import File
from preflight.platform import clock
from preflight.platform.content import Content, as_bytes, reader, sha256_of
from preflight.platform.failures import ScanFailure
from preflight.platform.jobs import Handler
from preflight.platform.runtime import Runtime
from preflight.platform.storage import DamagedBlob
from preflight.platform.urls import file_name_in
from preflight.publishing.endings import announce, lock_publication
from preflight.publishing.jobs import LOOK, PUBLISH, UNDO
from preflight.publishing.posts import Write, writes_of
from preflight.publishing.reading import is_of_page, publications_of
from preflight.repair.fixers import FIXERS, web_name
from preflight.repair.wordpress.post import Post
from preflight.reports.model import Failure
from preflight.workbench import Workbench

PAUSES = (1, 5)
_BROKE = ConnectionFailure(
    "engine_unavailable", "It stopped unexpectedly several times. Please report this.", uncertain=True
)
_UNSURE = " The file is whole, but may be the old one or the new one. Publish it again, or undo this."
_BESIDE = "The file in the old format stays, with its issues. Link to the modern copy, and then remove the old file."
_RELINKED = (
    "The old file stays in the media library, with its issues. Menus, widgets, drafts and other sites may still "
    "link to it. Delete it once they do not."
)
_ONLY_ONE = "The old file has been moved or deleted, so the copy is the only one left, and stays."
_NEWER = "Someone has changed, moved or deleted {} since it was published, so it was left as it is."


class _Ended(Exception):
    """Another run of the job got there first, or the item was deleted."""


class _Publisher:
    def __init__(self, bench: Workbench, publication: Publication) -> None:
        self._bench, self._store, self._publication = bench, bench.runtime.store, publication
        self.notes: list[str] = (
            [_RELINKED] if publication.changes_links else [_BESIDE] if publication.modern_name else []
        )

    def run(self) -> None:
        publication = self._publication
        with self._bench.runtime.read() as db:
            source = open_source(db, db.get(Connection, publication.connection_id))
            item, fix = db.get(Item, publication.item_id), db.get(Fix, publication.fix_id)
            original = source_file(db, fix) if fix else None
            earlier = [each for each in publications_of(db, publication.item_id) if each.id < publication.id]
        # By role, what was last published. It may be replaced although the item has not been read since.
        standing = [it for each in reversed(earlier) if each.status == "published" for it in each.files]
        self._source, self._ours = source, {it.role: it for it in standing}
        # It broke off, and may have written the same copy. Then it has the original.
        broken = (each for each in earlier if each.status == "refused" and each.files)
        self._unsure = next((each for each in broken if each.copy.sha256 == publication.copy.sha256), None)
        if item and item.editor_url and isinstance(source, WordPress):
            if not publication.files:
                self._keep_post(post_at(source.rest, item.editor_url), original, standing)
            self._put_post()
            return
        if (path := source.locate(publication.url)) is None:
            raise ConnectionFailure("not_connected", "The file is not among those of its connection.")
        self._path = path
        copy = self._store.content(publication.blob(publication.copy.sha256) if publication.files else publication.copy)
        if (publication.modern_name or publication.changes_links) and not publication.files:
            self._present(path, {publication.source_sha256})
        if publication.changes_links and isinstance(source, WordPress):
            self._put_anew(source, copy)
        elif publication.modern_name:
            self._put_beside("modern_copy", publication.modern_name, copy)
        else:
            self._put_in_place(copy)
        if publication.with_web_version:
            try:
                self._put_web_version(copy)
            except (ConnectionFailure, ScanFailure) as failure:
                self.notes.append(f"The web version was not published. {failure.message}")
                if not (isinstance(failure, ConnectionFailure) and failure.uncertain):
                    self._note("web_version", None)

    def _keep_post(self, stored: StoredPost, original: KeptFile | None, standing: list[PublishedFile]) -> None:
        publication = self._publication
        if original is None:
            raise ConnectionFailure("source_expired", "The page's fix is no longer kept. Fix it again.")
        source, copy = (Post.of(self._store.content(each)) for each in (original.blob, publication.copy))
        writes, self.notes = writes_of(publication.url, stored, source, copy, {it.path: it for it in standing})
        if unsure := self._unsure:
            # What it has written stands there in place of the original.
            lost = (it for it in unsure.files if it.replaced and self._is_there(it))
            again = {it.path: Write(it.role, it.path, it.url, *self._both(unsure, it)) for it in lost}
            writes = list(({it.path: it for it in writes} | again).values())
        self._keep_all(writes)

    def _is_there(self, file: PublishedFile) -> bool:
        return (content := self._source.read(file.path)) is not None and sha256_of(content) == file.sha256

    def _both(self, publication: Publication, file: PublishedFile) -> tuple[Content, Content]:
        new, old = (self._store.content(publication.blob(each or "")) for each in (file.sha256, file.replaced))
        return new, old

    def _put_post(self) -> None:
        content, *pictures = self._publication.files
        self._write(content, "")
        for file in pictures:
            self._write_or_note(file, f"The alt text of {file.url} was not set.")

    def _write_or_note(self, file: PublishedFile, note: str) -> None:
        """For what a publication can do without."""
        try:
            self._write(file, "")
        except ConnectionFailure as failure:
            if failure.uncertain:
                raise
            why = "Someone has just edited it." if failure.code == "source_changed" else failure.message
            self.notes.append(f"{note} {why}")
            self._note(file.path, None)

    def _put_in_place(self, copy: Content) -> None:
        if not (file := self._noted("fixed_copy")):
            publication, ours = self._publication, self._ours.get("fixed_copy")
            known = {publication.source_sha256, publication.copy.sha256, *([ours.sha256] if ours else [])}
            old = self._present(self._path, known)
            if self._unsure and sha256_of(old) == self._unsure.files[0].sha256 and self._unsure.files[0].replaced:
                old = self._store.content(self._unsure.blob(self._unsure.files[0].replaced))
            file = self._keep("fixed_copy", self._path, publication.url, copy, old)
        self._write(file, "")

    def _put_beside(self, role: Role, name: str, content: Content) -> None:
        if not (file := self._noted(role)):
            ours = self._ours.get(role)
            old = self._source.read(ours.path) if ours else None
            if ours and old is not None and sha256_of(old) == ours.sha256:
                file = self._keep(role, ours.path, ours.url, content, old)
            else:
                file = self._keep(role, "", "", content, None)
        self._write(file, name)

    def _put_anew(self, site: WordPress, copy: Content) -> None:
        site.require_editing()
        ours = [each.url for role in ("modern_copy", "new_copy") if (each := self._ours.get(role))]
        file = self._noted("new_copy") or self._keep("new_copy", "", "", copy, None)
        self._write(file, _name_of(self._publication, file))
        new_url, old_urls = self._publication.files[0].url, [self._publication.url, *ours]
        pages = {page.path: page for url in old_urls for page in site.mentioning(url)}
        for page in pages.values():
            if not self._noted(page.path):
                markup = old = as_bytes(site.read(page.path) or b"").decode()
                for url in old_urls:
                    markup = relinked(markup, url, new_url)
                if markup != old:
                    self._keep("linking_page", page.path, page.url, markup.encode(), old.encode())
        for file in [each for each in self._publication.files if each.role == "linking_page"]:
            self._write_or_note(file, f"The links of {file.url} were not changed.")

    def _put_web_version(self, copy: Content) -> None:
        url = self._publication.url
        name, function = file_name_in(url), FIXERS["pdf"].web_version
        assert function
        page = self._bench.engines.sandbox.call(function, copy, name, None if is_private(url) else url, returns=bytes)
        self._put_beside("web_version", web_name(name), page)

    def _present(self, path: str, known: set[str]) -> Content:
        if (content := self._source.read(path)) is None or sha256_of(content) not in known:
            raise changed()
        return content

    def _write(self, file: PublishedFile, name: str) -> None:
        content = self._store.content(self._publication.blob(file.sha256))
        if file.replaced:
            self._source.replace(file.path, file.replaced, content)
        else:
            entry = self._source.add(self._path, name, content)
            self._note(file.role, replace(file, path=entry.path, url=entry.url))

    def _noted(self, key: str) -> PublishedFile | None:
        return next((each for each in self._publication.files if _key_of(each) == key), None)

    def _keep(self, role: Role, path: str, url: str, new: Content, old: Content | None) -> PublishedFile:
        [file] = self._keep_all([Write(role, path, url, new, old)])
        return self._noted(_key_of(file)) or file

    def _keep_all(self, writes: list[Write]) -> list[PublishedFile]:
        """Nothing is written until the new and the old are safe in the store."""
        kept, folder = {}, self._publication.folder
        for write in writes:
            blobs = [self._store.put(folder, reader(each)) for each in (write.new, write.old) if each is not None]
            replaced = blobs[1].sha256 if write.old is not None else None
            kept[PublishedFile(write.role, write.path, write.url, blobs[0].sha256, blobs[0].size_bytes, replaced)] = (
                blobs
            )
        with self._bench.runtime.write() as db:
            current = lock_publication(db, self._publication)
            if current is None or current.status != "running":
                raise _Ended
            self._publication = current
            for file, blobs in kept.items():
                if not self._noted(_key_of(file)):
                    current.files, current.kept = [*current.files, file], [*current.kept, *blobs]
        return list(kept)

    def _note(self, key: str, file: PublishedFile | None) -> None:
        with self._bench.runtime.write() as db:
            current = lock_publication(db, self._publication)
            if current is None or current.status != "running":
                raise _Ended
            current.files = list(filter(None, (file if _key_of(each) == key else each for each in current.files)))
            self._publication = current


def _key_of(file: PublishedFile) -> str:
    """A publication has one file of each other role."""
    return file.path if file.role in ("linking_page", "alt_text") else file.role


def _name_of(publication: Publication, file: PublishedFile) -> str:
    """Of one that is added."""
    name = file_name_in(publication.url)
    return web_name(name) if file.role == "web_version" else publication.modern_name or name


def publish(bench: Workbench, publication_id: str) -> None:
    runtime, notes = bench.runtime, []
    with runtime.write() as db:
        waiting = update(Publication).where(Publication.id == publication_id, Publication.status.in_(UNDER_WAY))
        if not db.change(waiting.values(status="running")):
            return
        # A run that was cut off may have written it.
        is_resumed = bool(db.get_one(Publication, publication_id).files)

    def attempt() -> None:
        if (publication := _stored(runtime, publication_id)) and publication.status == "running":
            (publisher := _Publisher(bench, publication)).run()
            notes.extend(publisher.notes)

    try:
        _end(runtime, publication_id, _patiently(attempt, uncertain=is_resumed), notes)
    except _Ended:
        return


def undo(bench: Workbench, publication_id: str) -> None:
    runtime, notes = bench.runtime, list[str]()
    if not ((publication := _stored(runtime, publication_id)) and publication.undoing):
        return
    with runtime.read() as db:
        is_page = is_of_page(db, publication)

    def attempt() -> None:
        with runtime.read() as db:
            source = open_source(db, db.get(Connection, publication.connection_id))
        notes.clear()
        if publication.files[0].role != "fixed_copy" and not _has_file(source, publication.url):
            raise ConnectionFailure("source_changed", _ONLY_ONE)
        # The links go back before the file to which they lead is removed.
        for file in sorted(publication.files, key=lambda each: each.role != "linking_page"):
            if isinstance(source, WordPress) and file.url and not file.replaced and any(source.mentioning(file.url)):
                notes.append(f"A page or post links to {file.url}, so that file stays.")
                continue
            try:
                _take_back(runtime, source, publication, file)
            except ConnectionFailure as failure:
                if failure.code != "source_changed":
                    raise
                if file.role not in ("web_version", "alt_text"):
                    what = file.url if file.role == "linking_page" else "the page" if is_page else "the file"
                    raise ConnectionFailure(failure.code, _NEWER.format(what)) from failure
                what = "the web version" if file.role == "web_version" else f"the alt text of {file.url}"
                notes.append(f"Someone has changed {what}, so it was left as it is.")

    failure, file = _patiently(attempt), publication.files[0]
    if failure is None and file.role == "fixed_copy" and file.replaced:
        # So that whoever has seen it undone finds the issues open again.
        original = None if is_page else File(runtime.store.content(publication.blob(file.replaced)))
        look_at_item(bench, publication.item_id, original)
    _end_undo(runtime, publication_id, failure, notes)


def _has_file(source: Source, url: str) -> bool:
    return (path := source.locate(url)) is not None and source.read(path) is not None


def _take_back(runtime: Runtime, source: Source, publication: Publication, file: PublishedFile) -> None:
    if file.replaced:
        source.replace(file.path, file.sha256, runtime.store.content(publication.blob(file.replaced)))
        return
    path = file.path
    if not path and (beside := source.locate(publication.url)):
        # The connection broke off before it said where the file went. Adding it again gives the same answer.
        content = runtime.store.content(publication.blob(file.sha256))
        path = source.add(beside, _name_of(publication, file), content).path
    source.remove(path, file.sha256)


def _stored(runtime: Runtime, publication_id: str) -> Publication | None:
    with runtime.read() as db:
        return db.get(Publication, publication_id)


def _patiently(attempt: Callable[[], None], *, uncertain: bool = False) -> ConnectionFailure | None:
    """Once a write may have happened, that stays so whatever a later attempt meets."""
    for pause in (*PAUSES, None):
        try:
            attempt()
        except DamagedBlob:
            return ConnectionFailure("source_expired", "The stored file is no longer there.", uncertain=uncertain)
        except ConnectionFailure as failure:
            uncertain |= failure.uncertain
            if pause is None or not failure.uncertain:
                return ConnectionFailure(failure.code, failure.message, uncertain=uncertain)
            time.sleep(pause)
        else:
            break
    return None


def _end(runtime: Runtime, publication_id: str, failure: ConnectionFailure | None, notes: list[str]) -> None:
    with runtime.write() as db:
        known = db.get(Publication, publication_id)
        if not (known and (publication := lock_publication(db, known)) and publication.status in UNDER_WAY):
            return
        if failure:
            is_added = any(each.path and not each.replaced for each in publication.files)
            publication.files = publication.files if failure.uncertain or is_added else []
            is_unsure = bool(publication.files) and failure.code not in ("source_changed", "name_taken")
            publication.status = "refused"
            publication.failure = Failure(failure.code, failure.message + _UNSURE * is_unsure, "publishing")
        else:
            db.change(update(Publication).filter_by(item_id=publication.item_id).values(awaited=False))
            publication.status, publication.published_at, publication.notes = "published", clock.now(), notes
            publication.awaited = not (is_private(publication.url) or publication.files[0].role != "fixed_copy")
            db.enqueue(LOOK, publication.id, 0, turn=publication.organization_id)
        announce(db, publication, publication.status, publication.created_by)


def _end_undo(runtime: Runtime, publication_id: str, failure: ConnectionFailure | None, notes: list[str]) -> None:
    with runtime.write() as db:
        known = db.get(Publication, publication_id)
        if not (known and (publication := lock_publication(db, known)) and publication.undoing):
            return
        by, publication.undoing = publication.undone_by or "", False
        if failure:
            publication.failure, publication.undone_by = Failure(failure.code, failure.message, "undoing"), None
        else:
            publication.status, publication.undone_at, publication.failure = "undone", clock.now(), None
            publication.awaited, publication.notes = False, notes
            publication.live = publication.live_message = None
            db.enqueue(LOOK, publication.id, 0, turn=publication.organization_id)
        announce(db, publication, "undo_refused" if failure else "undone", by)


HANDLERS = [
    Handler(PUBLISH, publish, lambda bench, key: _end(bench.runtime, key, _BROKE, [])),
    Handler(UNDO, undo, lambda bench, key: _end_undo(bench.runtime, key, _BROKE, [])),
]
