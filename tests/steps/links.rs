use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use fastrand::Rng;
use kubecompat_scenario::file::{self, OpenError};
use kubecompat_scenario::link::{LessonSource, Link, Share};
use kubecompat_scenario::look::{Look, View};
use kubecompat_scenario::schemas::SchemaFile;
use kubecompat_scenario::steps::Step;
use kubecompat_scenario::terminal::Kubectl;
use kubecompat_scenario::{Flags, Scenario, Setup, Validation};

use crate::support::{SIDECAR, scenario, setup};

const SITE: &str = "https://example.com/kubecompat/";
const FILE_1: &str = include_str!("../fixtures/scenario-1.json");
const LINK_1: &str = include_str!("../fixtures/link-1.txt");

fn share(scenario: &Scenario) -> Share {
    Share::new(SITE, scenario, &Look::default())
}

fn at(view: View) -> Look {
    Look { view, ..Look::default() }
}

fn open(url: &str) -> Result<Link, OpenError> {
    Link::parse(url.trim().split_once('#').unwrap().1).unwrap()
}

fn text(random: &mut Rng) -> String {
    let pieces = [
        "a", "1.34", " ", "\n", "\r\n", "&", "=", "#", "%", "%41", "+", "\"", "<", "é", "🙂", "\0", "\\", "/",
    ];
    (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

fn any_setup(random: &mut Rng) -> Setup {
    let mut flags = Flags::default();
    flags.set_emulated_version(random.choice([None, Some("1.31"), Some("1.32")]).unwrap());
    flags.0.extend(random.bool().then(|| format!("--runtime-config={}", text(random))));
    let mut setup = Setup { release: text(random), flags, ..Setup::default() };
    setup.set_gate(&format!("widgets:{}", text(random)), random.choice([None, Some(true)]).unwrap());
    setup
}

fn any_scenario(random: &mut Rng) -> Scenario {
    let step = |random: &mut Rng| {
        let mut step = random.choice(Step::templates(&any_setup(&mut random.clone()))).unwrap();
        step.only_mut().into_iter().for_each(|only| *only = text(random));
        step
    };
    let mut scenario = Scenario {
        validation: random.choice(Validation::ALL).unwrap(),
        manifest: text(random),
        schemas: (0..random.usize(..3))
            .map(|_| SchemaFile { name: text(random), text: text(random).into() })
            .collect(),
        steps: (0..random.usize(..5)).map(|_| step(random)).collect(),
        pinned: random.bool().then(|| any_setup(random)),
        kubectl: Kubectl {
            sends: random.bool(),
            commands: vec![text(random); random.usize(..2)],
            ..Kubectl::default()
        },
        ..Scenario::default()
    };
    scenario.set_setup(any_setup(random));
    scenario
}

fn to_lesson(id: &str, step: usize) -> Link {
    Link::to_lesson(LessonSource::Shipped(id.into()), step, None)
}

#[test]
fn links_and_files_round_trip() {
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let (scenario, view) = (any_scenario(random), random.choice(View::ALL).unwrap());
        let look = Look { step: scenario.steps.len().checked_sub(1), filter: text(random), ..at(view) };
        let shared = Share::new(SITE, &scenario, &look);
        let link = open(&shared.link.unwrap()).unwrap();
        assert_eq!((link.scenario.as_ref(), &link.look), (Some(&scenario), &look), "seed {seed}");
        assert_eq!(file::decode(&shared.file).as_ref(), Ok(&scenario), "seed {seed}");
        let field =
            Look { api_version: Some(text(random)), field: Some(text(random).replace('/', ".")), ..at(view) };
        let restart = Some(Setup { components: Default::default(), ..any_setup(random) });
        for link in [
            link,
            Link { restart, ..Link::to_settings(&scenario, field) },
            to_lesson("a-1", random.usize(..9)),
            Link::to_lesson(LessonSource::File(text(random).into()), 0, Some(look)),
        ] {
            assert_eq!(open(&link.to_fragment()), Ok(link), "seed {seed}");
        }
    }
}

#[test]
fn a_link_and_a_file_of_format_1_still_open() {
    let (link, scenario) = (open(LINK_1).unwrap(), file::decode(FILE_1).unwrap());
    assert_eq!(
        (link.scenario.as_ref(), link.look.view, link.look.step),
        (Some(&scenario), View::Releases, Some(1))
    );
    let titles: Vec<String> = scenario.steps.iter().map(Step::title).collect();
    assert_eq!(
        titles,
        ["apply", "get a as v1", "patch", "put", "restart as 1.34 emulating 1.31", "migrate #1"]
    );
    assert_eq!((scenario.kubectl.from_empty, scenario.pinned.unwrap().release.as_str()), (true, "1.29"));
}

#[test]
fn settings_are_readable_and_hold_nothing_private() {
    let own = scenario(
        "1.34 --emulated-version=1.32 --etcd-servers=https://etcd --feature-gates=A=true",
        SIDECAR,
        &[],
    );
    assert_eq!(
        Link::to_settings(&own, at(View::OpenApi)).to_fragment(),
        "#v=1&release=1.34&emulate=1.32&flag=--feature-gates=A=true&validation=Warn&view=openapi"
    );
    assert_eq!(to_lesson("crd-versions", 1).to_fragment(), "#v=1&lesson=crd-versions&step=2");
    let private = Scenario {
        pinned: Some(setup("1.31 --etcd-servers=a")),
        steps: vec![Step::Restart(own.setup())],
        ..own
    };
    let shared = share(&private);
    assert!(shared.omits_flags && !shared.file.contains("etcd"));
}

#[test]
fn an_emulated_version_that_a_server_refuses_stays_as_it_is() {
    for value in ["1.31,1.32", "1.31 --emulated-version=1.32", "kube=", "kube=kube=1.32"] {
        let line = &format!("--emulated-version={value}");
        let own =
            Scenario { release: "1.34".into(), flags: Flags::from_command_line(line), ..Scenario::default() };
        let settings = Link::to_settings(&own, Look::default());
        assert_eq!(Link::parse(&settings.to_fragment()).unwrap().unwrap().flags, own.flags);
        let whole = Link { scenario: Some(own.clone()), ..settings };
        assert_eq!(Link::parse(&whole.to_fragment()).unwrap().unwrap().scenario, Some(own));
    }
}

#[test]
fn readable_parameters_win_over_packed_ones() {
    let link = share(&scenario("1.34 --emulated-version=1.32 --feature-gates=A=true", "", &[])).link.unwrap();
    let edited = open(&(link.replace("release=1.34&emulate=1.32", "release=1.33") + "&embed=1")).unwrap();
    assert_eq!(edited.scenario.unwrap().setup(), setup("1.33 --feature-gates=A=true"));
}

#[test]
fn damage_and_later_formats_are_told_apart() {
    assert_eq!(Link::parse("top"), None);
    assert_eq!(open("#v=2&release=1.34"), Err(OpenError::LaterFormat));
    for bad in ["view=opena", "field=Pod", "release=%F", "release=%FF", "lesson=../a", "step=0"] {
        let link = open(&format!("#v=1&{bad}&validation=strict")).unwrap();
        assert!(link.mistakes[0].starts_with(&(bad.replace('=', "=\"") + "\" was passed over")), "{link:?}");
        assert_eq!(link.validation, Some(Validation::Strict));
    }
    for damaged in ["s=", "s=!", "l=!"] {
        assert_eq!(open(&format!("#v=1&{damaged}")), Err(OpenError::Damaged), "{damaged}");
    }
    let link = LINK_1.trim();
    let intact = open(link);
    for at in link.find("&s=").unwrap() + 3..link.len() {
        assert_eq!(open(&link[..at]), Err(OpenError::Damaged), "cut at {at}");
        let changed = open(&[&link[..at], "A", &link[at + 1..]].concat());
        assert!(changed == Err(OpenError::Damaged) || changed == intact, "changed at {at}");
    }
    assert_eq!(file::decode(r#"{"format": 2, "scenario": 3}"#), Err(OpenError::LaterFormat));
    assert_eq!(file::decode(SIDECAR), Err(OpenError::Damaged));
}

#[test]
fn sizes_are_limited() {
    let bomb = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b' '; file::MAX_BYTES + 1], 1);
    assert_eq!(open(&format!("#v=1&s={}", BASE64_URL_SAFE_NO_PAD.encode(bomb))), Err(OpenError::TooLarge));
    assert_eq!(file::decode(&file::encode(&scenario("1.34", "", &["get"; 1001]))), Err(OpenError::TooLarge));
    let mut random = Rng::with_seed(1);
    let large = scenario("1.34", &(0..20_000).map(|_| random.alphanumeric()).collect::<String>(), &[]);
    let shared = share(&large);
    assert_eq!((shared.link, shared.iframe, file::decode(&shared.file)), (None, None, Ok(large)));
}

#[test]
fn a_secret_is_noticed() {
    let has_secret = |manifest| share(&scenario("1.34", manifest, &[])).has_secret;
    for secret in
        ["kind: Secret", "- {\"kind\":\"Secret\"}", "kind: !!str &k 'Secret' # a", "# kind:\n#   Secret\n: ["]
    {
        assert!(has_secret(secret), "{secret}");
    }
    for other in ["kind: SealedSecret", "kind: SecretStore", "secretKeyRef: {name: Secret}", SIDECAR] {
        assert!(!has_secret(other), "{other}");
    }
}

#[test]
fn snippets_keep_text_as_text() {
    let plain = share(&scenario("1.34 '--emulated-version=\"><b'", "a: </pre>&\n\nb: 1\n", &[]));
    assert_eq!(
        plain.element.unwrap(),
        "<script defer src=\"https://example.com/kubecompat/embed.js\"></script>\n\
         <kubecompat-playground release=\"1.34\" emulate=\"&quot;&gt;&lt;b\" validation=\"Warn\" view=\"object\">\n\
         <pre>\na: &lt;/pre&gt;&amp;\n&#10;b: 1\n</pre>\n</kubecompat-playground>"
    );
    let source = plain.link.unwrap().replace('&', "&amp;");
    assert!(plain.iframe.unwrap().starts_with(&format!("<iframe src=\"{source}&amp;embed=1\" title=")));
    assert!(share(&scenario("1.34", SIDECAR, &["apply", "get"])).element.unwrap().contains(" scenario=\"eN"));
}

#[test]
fn a_link_and_a_snippet_keep_the_look_and_the_flags_that_change_the_result() {
    let own = scenario(
        "1.34 --service-node-port-range=80-90 --service-cluster-ip-range=10.1.0.0/16",
        SIDECAR,
        &["apply", "get"],
    );
    let look = Look { step: Some(0), object: Some(1), read_as: vec!["apps/v1".into()], ..Look::default() };
    let shared = Share::new(SITE, &own, &look);
    assert_eq!(open(&shared.link.unwrap()), Ok(Link::to_scenario(own, look)));
    assert!(shared.element.unwrap().contains(r#" step="1" object="2" read-as="apps/v1" scenario="#));
}
