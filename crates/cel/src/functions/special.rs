//! The types that the crate lacks, or has only with a database of time zones.

use std::any::Any;
use std::cmp::Ordering;
use std::net::IpAddr;
use std::sync::LazyLock;

use cel::ExecutionError;
use cel::common::traits::{Adder, Comparer, Subtractor, Zeroer};
use cel::common::types::{self, Type};
use cel::common::value::{CowVal, StaticVal, Val};
use kubecompat_meta::Quantity;

use super::semver::Semver;
use super::time::TIMESTAMPS;
use crate::values::{Boxed, Ref};
use kubecompat_meta::url::Url;

#[derive(Clone, Debug)]
pub enum Special {
    /// In nanoseconds.
    Duration(i64),
    /// In nanoseconds since 1970, with the offset from UTC that it was written in, in seconds.
    Timestamp(i128, i64),
    /// With whether the server holds it as a whole number, if we know.
    Quantity(Quantity, Option<bool>),
    Ip(IpAddr),
    Cidr(IpAddr, u32),
    Url(Url),
    Semver(Semver),
    Format(String),
}

static TYPES: LazyLock<[Type; 6]> = LazyLock::new(|| {
    [
        "kubernetes.Quantity",
        "net.IP",
        "net.CIDR",
        "kubernetes.URL",
        "kubernetes.Semver",
        "kubernetes.NamedFormat",
    ]
    .map(Type::new_opaque_type)
});

impl Special {
    pub fn boxed(self) -> Boxed<'static> {
        Box::new(self)
    }

    pub fn weight(&self) -> usize {
        match self {
            Self::Url(url) => url.length() / 10,
            Self::Semver(version) => version.length() / 10,
            _ => 0,
        }
    }

    fn plus<'b, 'v>(&self, other: Ref<'_, 'v>, sign: i128) -> Result<CowVal<'b, 'v>, ExecutionError> {
        let duration = |nanos: i128| i64::try_from(nanos).map(Self::Duration).map_err(|_| "integer overflow");
        let moment = |nanos: i128, zone: &i64| {
            TIMESTAMPS.contains(&nanos).then_some(Self::Timestamp(nanos, *zone)).ok_or("timestamp overflow")
        };
        let sum = match (self, other.downcast_ref::<Self>(), sign) {
            (Self::Duration(a), Some(Self::Duration(b)), _) => {
                duration(i128::from(*a) + sign * i128::from(*b))
            }
            (Self::Timestamp(a, zone), Some(Self::Duration(b)), _)
            | (Self::Duration(b), Some(Self::Timestamp(a, zone)), 1) => {
                moment(a + sign * i128::from(*b), zone)
            }
            (Self::Timestamp(a, _), Some(Self::Timestamp(b, _)), -1) => duration(a - b),
            _ => Err("no such overload"),
        };
        sum.map(CowVal::owned).map_err(server_error)
    }
}

fn server_error(message: &str) -> ExecutionError {
    ExecutionError::function_error(crate::session::ERROR, message)
}

impl StaticVal for Special {}

impl Val for Special {
    fn get_type(&self) -> &Type {
        let [quantity, ip, cidr, url, semver, format] = &*TYPES;
        match self {
            Self::Duration(_) => &types::DURATION_TYPE,
            Self::Timestamp(..) => &types::TIMESTAMP_TYPE,
            Self::Quantity(..) => quantity,
            Self::Ip(_) => ip,
            Self::Cidr(..) => cidr,
            Self::Url(_) => url,
            Self::Semver(_) => semver,
            Self::Format(_) => format,
        }
    }

    fn cel_type() -> &'static Type {
        &types::DYN_TYPE
    }

    fn equals(&self, other: &dyn Val) -> bool {
        match (self, other.downcast_ref::<Self>()) {
            (Self::Quantity(a, _), Some(Self::Quantity(b, _))) => a == b,
            (Self::Ip(a), Some(Self::Ip(b))) => a == b,
            (Self::Cidr(a, m), Some(Self::Cidr(b, n))) => a == b && m == n,
            (Self::Url(a), Some(Self::Url(b))) => a == b,
            (Self::Semver(a), Some(Self::Semver(b))) => a == b,
            (Self::Format(a), Some(Self::Format(b))) => a == b,
            _ => self.compare(other).is_ok_and(Ordering::is_eq),
        }
    }

    fn clone_as_boxed<'v>(&self) -> Boxed<'v> {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }

    fn as_comparer(&self) -> Option<&dyn Comparer> {
        Some(self)
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        Some(self)
    }

    fn as_adder<'b, 'v>(&'b self) -> Option<&'b (dyn Adder + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_subtractor<'b, 'v>(&'b self) -> Option<&'b (dyn Subtractor + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }
}

impl Comparer for Special {
    fn compare(&self, other: &dyn Val) -> Result<Ordering, ExecutionError> {
        match (self, other.downcast_ref::<Self>()) {
            (Self::Duration(a), Some(Self::Duration(b))) => Ok(a.cmp(b)),
            (Self::Timestamp(a, _), Some(Self::Timestamp(b, _))) => Ok(a.cmp(b)),
            _ => Err(server_error("no such overload")),
        }
    }
}

impl Zeroer for Special {
    fn is_zero_value(&self) -> bool {
        matches!(self, Self::Duration(0))
            || matches!(self, Self::Timestamp(nanos, _) if *nanos == TIMESTAMPS.start)
    }
}

impl Adder for Special {
    fn add<'b, 'v>(&'b self, other: Ref<'_, 'v>) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.plus(other, 1)
    }
}

impl Subtractor for Special {
    fn sub<'b, 'v>(&'b self, other: Ref<'_, 'v>) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.plus(other, -1)
    }
}
