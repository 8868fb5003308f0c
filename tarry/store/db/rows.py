"""A table whose rows are a pydantic type. The type's fields are its columns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import sqlalchemy as sa
from pydantic import BaseModel, Field, TypeAdapter
from pydantic.fields import FieldInfo

from tarry.domain.base import Page
from tarry.domain.errors import Invalid, NotFound
from tarry.store.db.transaction import Tx

Select = sa.Select[*tuple[Any, ...]]

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite stores no zone, so it is put back on reading."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Document(sa.TypeDecorator[Any]):
    """A typed value kept as JSON text."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, field: FieldInfo) -> None:
        super().__init__()
        self.field = field

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        kind: Any = Annotated[self.field.annotation, Field(discriminator=self.field.discriminator)]
        return TypeAdapter(kind)

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        if value is None:
            return None
        return "[]" if value == [] else self._adapter.dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        if value is None:
            return None
        return [] if value == "[]" else self._adapter.validate_json(value)


_SCALARS: dict[Any, Any] = {
    str: sa.Text,
    int: sa.BigInteger,
    float: sa.Double,
    bool: sa.Boolean,
    bytes: sa.LargeBinary,
    datetime: Moment,
}


def _column(name: str, field: FieldInfo, parent: str | None) -> sa.Column[Any]:
    options = get_args(field.annotation) if get_origin(field.annotation) in (Union, UnionType) else ()
    kinds = [kind for kind in options if kind is not NoneType] or [field.annotation]
    kind = get_args(kinds[0])[0] if get_origin(kinds[0]) is Annotated else kinds[0]
    scalar = _SCALARS.get(str if get_origin(kind) is Literal else kind) if len(kinds) == 1 else None
    links = [sa.ForeignKey(f"{parent}.id", ondelete="CASCADE")] if parent else []
    return sa.Column(
        name, scalar or Document(field), *links, primary_key=name == "id", nullable=NoneType in options
    )


@dataclass(frozen=True)
class Paging:
    cursor: str | None = None
    limit: int = 50


class Rows[R: BaseModel]:
    """`parents` maps a column to the table that it points at; the row is deleted with its parent."""

    def __init__(
        self,
        name: str,
        model: type[R],
        *indexes: sa.Index | sa.Constraint,
        parents: Mapping[str, str] = {},
        noun: str | None = None,
    ) -> None:
        columns = [
            _column(column, field, parents.get(column)) for column, field in model.model_fields.items()
        ]
        self.model = model
        self.noun = noun or name.removesuffix("s").replace("_", " ")
        self.table = sa.Table(name, metadata, *columns, *indexes)
        self.c = self.table.c
        self._names = list(model.model_fields)
        this = self.c.id == sa.bindparam("this")
        self._get, self._insert = self.select().where(this), self.table.insert()
        self._update, self._delete = self.table.update().where(this), self.table.delete().where(this)
        self._matching: dict[tuple[str, ...], Select] = {}

    def select(self) -> Select:
        return sa.select(self.table)

    def get(self, tx: Tx, id: str) -> R | None:
        row: R | None = tx.loaded.get((self, id))
        return row or self.first(tx, self._get, this=id)

    def need(self, tx: Tx, id: str) -> R:
        if (row := self.get(tx, id)) is None:
            raise NotFound(self.noun)
        return row

    def all(self, tx: Tx, statement: sa.Executable, **parameters: Any) -> list[R]:
        rows = []
        for values in tx.execute(statement, parameters).all():
            fields = dict(zip(self._names, values, strict=True))
            key = (self, fields["id"])
            if key not in tx.loaded:
                tx.loaded[key] = self.model.model_validate(fields)
            rows.append(tx.loaded[key])
        return rows

    def first(self, tx: Tx, statement: sa.Executable, **parameters: Any) -> R | None:
        return next(iter(self.all(tx, statement, **parameters)), None)

    def by(self, tx: Tx, **values: Any) -> list[R]:
        """The rows with these column values, oldest first."""
        names = tuple(values)
        if names not in self._matching:
            tests = [self.c[name] == sa.bindparam(name) for name in names]
            self._matching[names] = self.select().where(*tests).order_by(self.c.id)
        return self.all(tx, self._matching[names], **values)

    def views[V: BaseModel](self, tx: Tx, view: type[V], owner: str, *where: Any) -> Iterator[tuple[str, V]]:
        """Only the columns that `view` has, each row with its value of the column `owner`."""
        names = [name for name in view.model_fields if name in self.c]
        statement = sa.select(*(self.c[name] for name in names), self.c[owner].label("owner"))
        for values in tx.execute(statement.where(*where).order_by(self.c.id)).all():
            yield values[-1], view.model_validate(dict(zip(names, values, strict=False)))

    def page(self, tx: Tx, statement: Select, paging: Paging, *, newest_first: bool = False) -> Page[Any]:
        """One page in order of creation."""
        if paging.cursor:
            statement = statement.where(
                self.c.id < paging.cursor if newest_first else self.c.id > paging.cursor
            )
        order = self.c.id.desc() if newest_first else self.c.id
        rows: list[Any] = self.all(tx, statement.order_by(order).limit(paging.limit + 1))
        more = len(rows) > paging.limit
        return Page(items=rows[: paging.limit], next_cursor=rows[paging.limit - 1].id if more else None)

    def insert(self, tx: Tx, row: R) -> R:
        tx.execute(self._insert, row.__dict__)
        tx.loaded[self, row.__dict__["id"]] = row
        return row

    def update(self, tx: Tx, row: R, **changes: Any) -> bool:
        """Change the stored row and the object alike. Returns whether anything differed."""
        changes = {name: value for name, value in changes.items() if row.__dict__[name] != value}
        if empty := [name for name, value in changes.items() if value is None and not self.c[name].nullable]:
            raise Invalid(f"{empty[0]} cannot be null.")
        if changes:
            tx.execute(self._update, {"this": row.__dict__["id"], **changes})
            row.__dict__.update(changes)
        return bool(changes)

    def delete(self, tx: Tx, row: R) -> None:
        tx.execute(self._delete, {"this": row.__dict__["id"]})
        tx.loaded.pop((self, row.__dict__["id"]), None)

    def reload(self, tx: Tx, row: R) -> None:
        values = tx.execute(self._get, {"this": row.__dict__["id"]}).first()
        if values is None:
            raise NotFound(self.noun)
        row.__dict__.update(zip(self._names, values, strict=True))
