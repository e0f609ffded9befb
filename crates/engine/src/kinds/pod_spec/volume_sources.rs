//! The storage back ends that pod volumes and PersistentVolumes share.

use kubecompat_document::Json;
use kubecompat_meta::pattern::Pattern;

use crate::config::behavior::{self, Behavior};
use crate::validation::At;
use crate::validation::formats::{dns_label, dns_subdomain, no_backsteps};

const HOST_PATH_TYPES: [&str; 8] =
    ["", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket"];

/// Each retired plugin, the minor release that deprecated it, the one that removed it, and the servers that warn.
const RETIRED: [(&str, u32, u32, Behavior); 8] = [
    ("photonPersistentDisk", 11, 16, behavior::POD_WARNINGS),
    ("scaleIO", 16, 22, behavior::POD_WARNINGS),
    ("flocker", 22, 25, behavior::POD_WARNINGS),
    ("storageos", 22, 25, behavior::POD_WARNINGS),
    ("quobyte", 22, 25, behavior::POD_WARNINGS),
    ("glusterfs", 25, 26, behavior::WARNS_OF_GLUSTERFS),
    ("cephfs", 28, 31, behavior::WARNS_OF_CEPH),
    ("rbd", 28, 31, behavior::WARNS_OF_CEPH),
];

pub fn exactly_one(holder: &At, sources: &[&str], check: fn(&str, &At)) {
    let members: Vec<&str> = holder.entries("").map(|(name, _)| name.as_str()).collect();
    let mut present = sources.iter().filter(|name| members.contains(name) && holder.has(name));
    match present.next() {
        Some(&"gcePersistentDisk") => {
            check("gcePersistentDisk", &holder.get("gcePersistentDisk").called("persistentDisk"))
        }
        Some(name) => check(name, &holder.get(name)),
        None => holder.missing("must specify a volume type"),
    }
    // The server forgets to refuse a second source when it is a flexVolume of a PersistentVolume.
    for name in present.filter(|name| **name != "flexVolume" || holder.to_string() != "spec") {
        let spelling = match *name {
            "cephfs" => "cephFS",
            "downwardAPI" => "downwarAPI",
            name => name,
        };
        holder.get(spelling).forbidden("may not specify more than 1 volume type");
    }
}

pub fn warn_if_retired(holder: &At, is_persistent: bool) {
    for (name, deprecated, removed, warns) in
        RETIRED.into_iter().filter(|(name, ..)| holder.has(name) && !(is_persistent && *name == "flocker"))
    {
        let spelling = if name == "storageos" { "storageOS" } else { name };
        let fate = match name {
            _ if holder.config().has(behavior::PLUGIN_REMOVALS_ARE_DATED) || deprecated < 22 => {
                format!("non-functional in v1.{removed}+")
            }
            "glusterfs" => "this feature will be removed soon after in a subsequent release".into(),
            _ => "support removal is planned in v1.26".into(),
        };
        holder.get(spelling).since(warns).warn(&format!("deprecated in v1.{deprecated}, {fate}"));
    }
    let repository = holder.get("gitRepo").optional();
    repository.warn(repository.either(
        behavior::GIT_REPO_DISABLED,
        "deprecated in v1.11, and disabled by default in v1.33+",
        "deprecated in v1.11",
    ));
}

fn required_fields(name: &str) -> &'static [&'static str] {
    match name {
        "awsElasticBlockStore" | "cinder" | "portworxVolume" => &["volumeID"],
        "azureDisk" => &["diskName", "diskURI"],
        "azureFile" => &["secretName", "shareName"],
        "cephfs" => &["monitors"],
        "flexVolume" => &["driver"],
        "gcePersistentDisk" => &["pdName"],
        "glusterfs" => &["endpoints", "path"],
        "hostPath" | "local" => &["path"],
        "iscsi" => &["targetPortal", "iqn"],
        "nfs" => &["server", "path"],
        "photonPersistentDisk" => &["pdID"],
        "quobyte" => &["volume"],
        "rbd" => &["monitors", "image"],
        "scaleIO" => &["gateway", "system", "volumeName"],
        "storageos" => &["volumeName"],
        "vsphereVolume" => &["volumePath"],
        _ => &[],
    }
}

pub fn external(name: &str, source: &At) {
    for field in required_fields(name) {
        source.get(field).required();
    }
    match name {
        "hostPath" | "local" => {
            source.get("path").is(no_backsteps);
            source.get("type").when(source.has("path")).one_of(&HOST_PATH_TYPES);
        }
        "nfs" => {
            source.get("path").when(!source.text("path").starts_with('/')).invalid("must be an absolute path")
        }
        "awsElasticBlockStore" | "gcePersistentDisk" => {
            _ = source.get("partition").optional().between(1, 255)
        }
        "iscsi" => {
            iscsi_name(&source.get("iqn").optional());
            iscsi_name(&source.get("initiatorName").optional().called("initiatorname"));
            source.get("lun").between(0, 255);
            source
                .get("secretRef")
                .when(source.is_true("chapAuthDiscovery") || source.is_true("chapAuthSession"))
                .required();
        }
        "fc" => fibre_channel(source),
        "flocker" => match (source.has("datasetName"), source.has("datasetUUID")) {
            (false, false) => source.missing("one of datasetName and datasetUUID is required"),
            (true, true) => source.invalid_as(
                "\"resource\"",
                "datasetName and datasetUUID can not be specified simultaneously",
            ),
            _ => source
                .get("datasetName")
                .when(source.text("datasetName").contains('/'))
                .invalid("must not contain '/'"),
        },
        "quobyte" => {
            const PAIRS: &str = "must be a host:port pair or multiple pairs separated by commas";
            let registry = source.get("registry").required_because(PAIRS);
            registry.when(!registry.str().split(',').all(|pair| pair.contains(':'))).invalid(PAIRS);
        }
        "azureDisk" => {
            source.get("cachingMode").one_of(&["None", "ReadOnly", "ReadWrite"]);
            let kind = source.get("kind").one_of(&["Dedicated", "Managed", "Shared"]);
            let (prefix, form) = match kind.str() {
                "Managed" => (
                    "/subscriptions/",
                    "/subscriptions/{sub-id}/resourcegroups/{group-name}/providers/microsoft.compute/disks/{disk-id}",
                ),
                _ => (
                    "https://",
                    "https://{account-name}.blob.core.windows.net/{container-name}/{disk-name}.vhd",
                ),
            };
            source.get("diskURI").when(!source.text("diskURI").starts_with(prefix)).one_of(&[form]);
        }
        "storageos" => {
            source.get("volumeName").optional().is(dns_label);
            source.get("volumeNamespace").optional().is(dns_label);
        }
        _ => {}
    }
    if matches!(name, "cinder" | "storageos") {
        source.get("secretRef").optional().get("name").required();
    }
    if !matches!(name, "hostPath" | "local" | "nfs" | "awsElasticBlockStore" | "gcePersistentDisk") {
        source.not_modelled(&format!("the finer checks of {name} volumes"));
    }
}

fn iscsi_name(name: &At) {
    let form = match name.str().get(..3) {
        Some("iqn") => r"iqn\.\d{4}-\d{2}\.[-.0-9A-Za-z]+:[^,;*&$|\s]+$",
        Some("eui") => "^eui.[0-9A-Za-z]{16}$",
        Some("naa") => "^naa.[0-9A-Za-z]{32}$",
        _ => return name.invalid("must be valid format starting with iqn, eui, or naa"),
    };
    let fits = Pattern::new(form).ok().and_then(|form| form.is_match(name.str()));
    name.when(fits == Some(false)).invalid("must be valid format");
}

fn fibre_channel(source: &At) {
    let targets = source.get("targetWWNs");
    match (source.lacks("targetWWNs"), source.lacks("wwids")) {
        (true, true) => targets.missing("must specify either targetWWNs or wwids, but not both"),
        (false, false) => targets.invalid("targetWWNs and wwids can not be specified simultaneously"),
        _ => {}
    }
    source
        .get("lun")
        .when(!targets.lacks(""))
        .required_because("lun is required if targetWWNs is specified")
        .between(0, 255);
}

pub fn csi_driver(name: &At) {
    let given = name.required().at_most_bytes(63);
    name.either(behavior::EMPTY_DRIVER_NAME_GETS_ONE_ERROR, &given, name)
        .is(|name, config| dns_subdomain(&name.to_ascii_lowercase(), config));
}
