"""Requests against the last plan: what is new, what is kept, what waits, and what must go."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tpuplan.model.fleet import Fleet
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan, Slice, Unplaced, by_request, slices_named
from tpuplan.model.problem import refusal
from tpuplan.model.request import Request, is_whole_list
from tpuplan.model.sources import Elsewhere, Standing
from tpuplan.placement.changed_requests import form_change, terms_change, with_new_terms
from tpuplan.placement.decisions import Decision, Reason
from tpuplan.placement.inventory.eligibility import serves
from tpuplan.placement.policy import is_protected
from tpuplan.placement.timing.time_limits import time_used
from tpuplan.results.note import Note
from tpuplan.text.names import fold, natural
from tpuplan.text.times import length_text, seconds_of
from tpuplan.text.words import quoted, suggestion


@dataclass
class Wanted:
    kept: list[Slice] = field(default_factory=list)
    new: list[Request] = field(default_factory=list)
    growing: list[Request] = field(default_factory=list)  # gangs that run with fewer than `count`
    replacing: list[Request] = field(default_factory=list)
    not_tried: list[Unplaced] = field(default_factory=list)  # they wait on
    nameless: list[Unplaced] = field(default_factory=list)  # asked for, but the terms are unknown
    differing: dict[str, Request] = field(default_factory=dict)  # from the slices that run
    finished: list[Unplaced] = field(default_factory=list)
    used: dict[str, int] = field(default_factory=dict)  # seconds of each time limit
    released: list[str] = field(default_factory=list)
    protected: set[str] = field(default_factory=set)  # folded names of requests
    decisions: list[Decision] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def follow_request_edits(
    fleet: Fleet,
    previous: Plan,
    requests: Sequence[Request] | None,
    options: Options,
    elsewhere: Mapping[str, Elsewhere],
) -> Wanted:
    if options.prune and requests is None:
        raise refusal("usage", "--prune needs a requests file, which says what to keep")
    return _RequestEdits(fleet, previous, requests, options, elsewhere).follow()


def served_workloads(fleet: Fleet, plan: Plan) -> set[str]:
    """The folded names of the requests that only their cluster's word can end."""
    jobs = {fold(request.name): request.workload for request in plan.requests if request.workload}
    return {key for key, job in jobs.items() if any(serves(pod, job) for pod in fleet.pods)}


class _RequestEdits:
    def __init__(
        self,
        fleet: Fleet,
        previous: Plan,
        requests: Sequence[Request] | None,
        options: Options,
        elsewhere: Mapping[str, Elsewhere],
    ) -> None:
        self.fleet, self.previous, self.options = fleet, previous, options
        self.served = served_workloads(fleet, previous)
        self.asked = {fold(request.name): request for request in requests or ()}
        self._check_names()
        self.asked |= {fold(request.name): request for request in options.workloads.requests}
        self.has_file, self.elsewhere = is_whole_list(requests), elsewhere
        self.waiting = {fold(entry.name): entry for entry in previous.waiting}
        self.finished = {fold(entry.name): entry for entry in previous.finished}
        self.finish = {self._whole(name, "--finish") for name in options.finish}
        self.release = set(map(self._to_release, options.release))
        self.replace = set(map(self._to_replace, options.replace))
        self.wanted = Wanted(used=time_used(previous, seconds_of(options.now)))

    def follow(self) -> Wanted:
        for key, members in by_request(self.previous.slices).items():
            self._inherit_protection(key, members[0].request)
            if not self._ends(key, members[0].request, members):
                self._running(key, members)
        for key, entry in self.waiting.items():
            self._inherit_protection(key, entry.request)
            if not self._ends(key, entry.request, [], entry.name):
                self._waits(key, entry)
        for key, entry in self.finished.items():
            self._stays_finished(key, entry)
        self.wanted.new += self.asked.values()
        self.wanted.finished.sort(key=lambda entry: natural(entry.name))
        return self.wanted

    def _check_names(self) -> None:
        if taken := sorted(self.asked.keys() & self.served):
            raise refusal(
                "duplicate-name", f"a workload has the name {taken[0]}; rename the request"
            )

    def _ends(self, key: str, was: Request | None, members: list[Slice], name: str = "") -> bool:
        """By --finish or its time limit. It is recorded as it is now asked for."""
        now, used = self.asked.get(key), self.wanted.used.get(key)
        terms = was if now is None or (now.ad_hoc and was and not was.ad_hoc) else now
        limit = terms.limit if terms and self.options.trusts_clock else None
        is_held = any(placed.pod in self.options.frozen for placed in members)
        if key in self.release:
            self.wanted.used.pop(key, None)
            return False
        if key in self.finish:
            cause = "its owner has finished it, with --finish"
        elif key in self.options.workloads.ended and not is_held:
            cause = self.options.workloads.ended[key]
        elif limit and used is not None and used >= limit and not is_held:
            cause = f"its duration of {length_text(limit)} is used up"
        else:
            return False
        for its in [placed.name for placed in members] or [name]:
            self._decide(its, Reason.COMPLETION, cause)
        self.asked.pop(key, None)
        if not (terms and terms.ad_hoc):  # no file would bring that one back
            name = was.name if was else name
            self.wanted.finished.append(Unplaced(name, cause, terms and replace(terms, name=name)))
        return True

    def _stays_finished(self, key: str, entry: Unplaced) -> None:
        now, was = self.asked.get(key), entry.request
        is_edited = now and was and _as_filed(now, was) != was
        is_unnamed = now is None and self.has_file and self._is_withdrawn(key)
        if key in self.release and not now:
            self._note(
                "forgotten", entry.name, "had finished, and is placed again if it is asked for"
            )
        if key in self.release or is_edited or is_unnamed:
            return
        self.wanted.finished.append(entry)
        if self.asked.pop(key, None) and key not in self.finish:
            mend = f"edit its request, or pass --release {shlex.quote(entry.name)}"
            self._note("finished", entry.name, f"has finished; to run it again, {mend}")

    def _inherit_protection(self, key: str, was: Request | None) -> None:
        now = self.asked.get(key)
        protected = bool(was and was.protected and not (now and now.lifts_protection))
        if now and protected and not now.protected and key not in self.release:
            self.asked[key] = replace(now, protected=True)
            if not now.ad_hoc:
                self._note("protected", now.name, "stays protected; `protected: false` lifts that")
        if protected or (now and now.protected):
            self.wanted.protected.add(key)

    def _running(self, key: str, members: list[Slice]) -> None:
        was = members[0].request
        unlisted = key not in self.asked and not was.ad_hoc and self._is_withdrawn(key)
        if self.options.fresh and key not in self.served:
            for placed in members:
                self._decide(placed.name, Reason.FRESH_START, "--fresh starts over")
        elif key in self.release:
            self._free(members, Reason.RELEASE, "released with --release")
        elif unlisted and self.options.prune and not is_protected(was):
            self._free(members, Reason.PRUNING, "pruned, as the requests no longer name it")
        elif key in self.asked:
            self._asked_again(members, self.asked.pop(key))
        else:
            self._keep(members, was, may_grow=self.options.queue)
            if key in self.elsewhere and not unlisted:
                self._note_source(key, was.name, protected=was.protected)
            elif unlisted and self.options.prune:
                mend = f"--release {shlex.quote(was.name)} --force frees it"
                self._note(
                    "protected", was.name, f"is protected, so --prune passes it over; {mend}"
                )
            elif self.has_file and key not in self.served:
                way = "--prune or --release" if unlisted else "--release"
                way = "--release with --force" if was.protected else way
                self._note("kept", was.name, f"is not in the requests and is kept; {way} frees it")

    def _is_withdrawn(self, key: str) -> bool:
        """Whether it means anything that the requests do not name this one."""
        if not (source := self.elsewhere.get(key)):
            return True
        if source.standing is Standing.UNRECORDED:
            return self.options.prune or key not in self.waiting
        # A file that is gone may only have been renamed, or left out of this checkout.
        return source.standing is Standing.GONE and self.options.force

    def _note_source(self, key: str, name: str, *, protected: bool = False) -> None:
        standing, file = self.elsewhere[key]
        release = f"--release {shlex.quote(name)}" + " --force" * protected
        if standing is Standing.GONE and self.has_file:
            if key in self.waiting:
                mend = f"it waits on until you pass {release}, or --force"
            else:
                force = ", or --prune --force" * (not protected)
                mend = f"it runs on until you pass {release}{force}"
            self._note("file-gone", name, f"came from {file}, which is gone; {mend}")
        elif standing is Standing.UNRECORDED and self.has_file:
            why = "waits on, as the plan does not say which file it came from"
            self._note("kept", name, f"{why}; --prune or {release} drops it")
        elif self.options.prune:
            why = f"{file}, which this run did not read" if file else "a pipe or from Python"
            self._note("kept", name, f"came from {why}, so --prune passes it over")

    def _free(self, members: Sequence[Slice], reason: Reason, cause: str) -> None:
        for placed in members:
            self.wanted.released.append(placed.name)
            self._decide(placed.name, reason, cause)

    def _keep(self, members: Sequence[Slice], request: Request, *, may_grow: bool) -> None:
        is_same = request == members[0].request
        self.wanted.kept += members if is_same else [replace(s, request=request) for s in members]
        if may_grow and len(members) < request.count:
            self.wanted.growing.append(request)

    def _asked_again(self, members: Sequence[Slice], now: Request) -> None:
        was = members[0].request
        if now.name != was.name or now.written_as:
            now = replace(now, name=was.name, written_as=None)
        is_replaced = fold(was.name) in self.replace
        change = form_change(self.fleet, members, now, to_the_letter=is_replaced)
        terms = with_new_terms(was, now, is_same_form=not change)
        self._keep(members, terms, may_grow=not (change and is_replaced))
        if terms != was and (updated := terms_change(was, terms)):
            self._note("updated", was.name, f"now has {updated}")
        if change and is_replaced:
            # --slice states only a shape, and must not reset a file's other terms.
            is_partial = now.ad_hoc and not was.ad_hoc
            unpinned = replace(was, cubes=(), origin=None, partition=None, topology=None)
            form = replace(unpinned, shape=now.shape, wiring=now.wiring)
            self.wanted.replacing.append(form if is_partial else now)
        elif change:
            self.wanted.differing |= {} if now.ad_hoc and not was.ad_hoc else {fold(was.name): now}
            mend = f"--replace {shlex.quote(was.name)}" + " --force" * terms.protected
            self._note("changed", was.name, f"{change}; it stays as it is until you pass {mend}")
        elif is_replaced:
            self._note("unchanged", was.name, "already runs as requested; --replace leaves it")

    def _waits(self, key: str, entry: Unplaced) -> None:
        is_ad_hoc = bool(entry.request and entry.request.ad_hoc)
        if key in self.release:
            self.wanted.released.append(entry.name)
            if key not in self.asked:
                self._decide(entry.name, Reason.WITHDRAWAL, "it was waiting")
        elif key in self.asked:
            pass
        elif self.has_file and not is_ad_hoc and self._is_withdrawn(key):
            cause = "no longer waits, as the requests do not name it"
            self._decide(entry.name, Reason.WITHDRAWAL, f"it {cause}")
        else:
            self._waits_on(key, entry)

    def _waits_on(self, key: str, entry: Unplaced) -> None:
        if key in self.elsewhere:
            self._note_source(key, entry.name)
        if not self.options.queue or key in self.options.workloads.dormant:
            self.wanted.not_tried.append(entry)
        elif entry.request:
            self.wanted.new.append(entry.request)
        else:
            why = "waits by name alone, so --queue cannot try it; it needs its requests file"
            self.wanted.nameless.append(entry)
            self._note("needs-file", entry.name, why)

    def _decide(self, name: str, reason: Reason, cause: str) -> None:
        self.wanted.decisions.append(Decision(name, reason, cause))

    def _note(self, code: str, name: str, text: str) -> None:
        self.wanted.notes.append(Note(code, f"{name} {text}", name))

    def _to_release(self, name: str) -> str:
        key = self._whole(name, "--release")
        if key in self.finish:
            raise refusal("usage", f"{name} cannot be both released and finished; drop one flag")
        if key in self.asked and not self.asked[key].ad_hoc and key not in self.finished:
            raise refusal(
                "still-requested",
                f"--release {name}: the requests file still names it, so it would be placed again; "
                "take it out of the file, or leave the file off the command",
            )
        return key

    def _to_replace(self, name: str) -> str:
        key = fold(name) if fold(name) in self.asked else self._whole(name, "--replace")
        if key not in self.asked:
            message = f"--replace {name} needs its new request; name the file that holds it"
            raise refusal("usage", message)
        if key in self.release:
            raise refusal("usage", f"{name} cannot be both released and replaced; drop one flag")
        return key

    def _whole(self, name: str, flag: str) -> str:
        """The folded name of a request that runs, waits or has finished."""
        if fold(name.partition("/")[0]) in self.served:
            message = (
                f"{flag}: {name} belongs to a workload; delete or suspend that, and `sync` frees it"
            )
            raise refusal("still-requested", message)
        if fold(name) in self.waiting or fold(name) in self.finished:
            return fold(name)
        running = self.previous.slices
        if not any(fold(name) in (fold(s.name), fold(s.request.name)) for s in running):
            names = [s.request.name for s in running] + [u.name for u in self.waiting.values()]
            mend = suggestion(name, list(dict.fromkeys(names)))
            raise refusal(
                "unknown-slice", f"{flag}: nothing named {quoted(name)} runs or waits; {mend}"
            )
        gang = slices_named(name, running, flag)[0].request.name
        if fold(name) != fold(gang):
            mend = f"use {flag} {shlex.quote(gang)}"
            raise refusal("usage", f"{name} is one of a gang, which goes whole; {mend}")
        return fold(gang)


def _as_filed(now: Request, was: Request) -> Request:
    """Neither the spelling of its name nor a protection that it inherited is an edit."""
    is_inherited = was.protected and not now.lifts_protection
    return replace(now, name=was.name, protected=now.protected or is_inherited)
