//! Jobs and CronJobs.

mod cron_job;
mod job;
mod schedule;

use crate::kinds::{Group, Plain};

pub(super) const GROUP: Group =
    Group { kinds: &[("CronJob", &cron_job::CronJob), ("Job", &job::Job)], others: &Plain::USUAL };
