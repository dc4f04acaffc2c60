"""The replacements of one allocation: which are still to be tried, and which did not fit."""

from collections.abc import Iterable, Sequence

from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.placement import replacement
from tpuplan.placement.explain.refusals import Explainer
from tpuplan.placement.inventory.cube_usage import usage_by_pod
from tpuplan.placement.solver.admission import Admission
from tpuplan.text.names import natural


class Replacements:
    def __init__(self, admission: Admission, requests: Iterable[Request]) -> None:
        self.admission, self.occupancy = admission, admission.occupancy
        self.pending = sorted(requests, key=lambda r: (-r.priority, natural(r.name)))
        self.failed: dict[str, str | None] = {}  # with the reason, if its pins are to blame

    def is_due(self, placed: Slice) -> bool:
        """Whether a slice is to give way to a replacement that has yet to be tried."""
        return any(
            request.name == placed.request.name
            and not replacement.stays(self.occupancy.fleet, placed, request)
            for request in self.pending
        )

    def make_those_that_need_no_room(self) -> None:
        running = [request for request in self.pending if self.occupancy.members(request)]
        self._make_pinned([request for request in running if request.cubes])
        for request in running:
            if not request.cubes and replacement.replace_in_place(self.admission, request):
                self.pending.remove(request)
        # Those may have left the cubes that a pin names.
        self._make_pinned([request for request in running if request.name in self.failed])

    def make_anywhere(self, request: Request) -> bool:
        if request.cubes:
            self._make_pinned([request])
        else:
            self.pending.remove(request)
            if not replacement.replace_anywhere(self.admission, request):
                self.failed[request.name] = None
        return request.name not in self.failed

    def why_not(self, request: Request) -> str:
        """Its own cubes count as free, and the members that stay hold it to their zone."""
        if reason := self.failed[request.name]:
            return reason
        attempt = replacement.Replacement(self.admission, request)
        explainer = Explainer(self.occupancy, usage_by_pod(self.occupancy), self.admission.options)
        reason = explainer.reason(self.occupancy.terms_to_complete(request))
        attempt.finish(keep=False)
        return reason

    def _make_pinned(self, requests: Sequence[Request]) -> None:
        self.pending = [request for request in self.pending if request not in requests]
        for request in requests:
            self.failed.pop(request.name, None)
        self.failed |= replacement.replace_pinned(self.admission, requests)
