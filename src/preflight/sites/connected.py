"""Adds what a connection lists to what a site's survey found."""

from dataclasses import replace

from preflight.assessment.globs import is_chosen
from preflight.assessment.plan import Plan
from preflight.connections.reading import ConnectedFiles
from preflight.platform.failures import rejected
from preflight.platform.urls import normalize_url, origin_of
from preflight.scans.tables import Target
from preflight.sites.omissions import unsupported_document
from preflight.sites.survey import Survey
from preflight.sites.territory import Candidate, Candidates, Territory
from preflight.standards.kinds import OTHER_DOCUMENTS, document_named, suffix_of

_PAGE_IN_A_FOLDER = unsupported_document("A web page is checked on its site. Watch the site together with this folder.")


def survey_folder(target: Target, plan: Plan, files: ConnectedFiles) -> Survey:
    survey = join(Survey(origin_of(target.url), "", 0, "connection", False, Candidates()), target, plan, files)
    if not survey.found.urls:
        raise rejected("no_page_scanned", "The folder holds no document. Check its path, and that its disk is there.")
    return survey


def join(survey: Survey, target: Target, plan: Plan, files: ConnectedFiles) -> Survey:
    territory = Territory(target, plan, survey.origin, survey.robots, has_login=target.had_login)
    found = Candidates(dict(survey.found.urls), set(survey.found.warnings))
    for entry in files.entries():
        try:
            url = normalize_url(entry.url)
        except ValueError:
            found.warnings.add("sitemap_entries_ignored")
            continue
        if candidate := _document(url, territory):
            if is_chosen(url, () if candidate.external else target.include, target.exclude):
                found.urls[url] = candidate
        elif entry.editor_url:
            territory.consider(url, "sitemap", found)
            if url in found.urls:
                found.urls[url] = replace(found.urls[url], editor_url=entry.editor_url)
        elif suffix_of(url) in (".html", ".htm", ".xhtml"):
            if territory.holds(url) and not files.alone:
                territory.consider(url, "sitemap", found)
            elif territory.chosen(url):
                found.urls[url] = Candidate("url", _PAGE_IN_A_FOLDER, not territory.holds(url))
    return replace(survey, found=found)


def _document(url: str, territory: Territory) -> Candidate | None:
    external = not territory.holds(url)
    if title := OTHER_DOCUMENTS.get(suffix_of(url)):
        return Candidate("url", unsupported_document(f"Preflight cannot scan this kind of file ({title})."), external)
    # An office program keeps such a file beside one that is open.
    if (kind := document_named(url)) and not url.rpartition("/")[2].startswith("~$"):
        return Candidate(kind.type, territory.omission_of(kind.type), external)
    return None
