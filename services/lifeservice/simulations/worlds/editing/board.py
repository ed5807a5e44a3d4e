"""The task board of a world's edit. It has one task."""

from typing import Literal

from lifecore.world.edits import Change
from lifecore.world.facts import GenerationSummary
from lifecore.world.state import World
from lifeservice.jobs.board import BaseResult, BaseRun, TaskBoard
from lifeservice.store.connection.server import Server

JOB = "edit"

_VERSION = 1


class EditRun(BaseRun, frozen=True):
    """An edit, by the version at which it started and the id of the epoch that it would open."""

    version: int
    epoch: str

    @staticmethod
    def of(world: World, edit: Change) -> "EditRun":
        epoch = world.epoch.next_id(world.now.generation, edit)
        return EditRun(version=world.busy_since, epoch=epoch)

    @property
    def tasks(self) -> range:
        return range(1)

    def is_same_edit(self, other: "EditRun") -> bool:
        return (self.version, self.epoch) == (other.version, other.epoch)


class EditResult(BaseResult, frozen=True):
    """The cells that the edit left, or else why it changed nothing."""

    summary: GenerationSummary | None = None
    status: Literal["refused", "failed"] = "failed"
    message: str = ""


class EditBoard(TaskBoard[EditRun, EditResult]):
    def __init__(self, scratch: Server, uid: str) -> None:
        super().__init__(scratch, JOB, uid, _VERSION, EditRun, EditResult)
