//! Custom resources: their definitions, schemas and lifecycles.
