//! slurm.conf is missing or wrong.

use crate::{cluster::Cluster, reading::BACKENDS};

#[test]
#[ignore = "needs a cluster"]
fn a_missing_slurm_conf_is_refused_without_waiting() {
    let cluster = Cluster::loaded();
    for backend in BACKENDS {
        for path in ["/tmp/missing.conf", ""] {
            let ran = cluster.user(&format!("SLURM_CONF={path} cinfo --backend {backend}"));
            ran.fails(1, &[&format!("SLURM_CONF names '{path}'"), "unset it"]);
        }
    }
}

#[test]
#[ignore = "needs a cluster"]
fn with_no_configuration_our_hint_follows_slurms_words() {
    let cluster = Cluster::loaded();
    for backend in BACKENDS {
        let ran = cluster.guest(&format!("cinfo --backend {backend}"));
        ran.fails(1, &["Could not establish a configuration source"]);
        let (_, after) = ran.stderr.split_once("configuration source").unwrap();
        for hint in ["SLURM_CONF_SERVER", "--demo", "--from"] {
            assert_eq!(after.matches(hint).count(), 1, "{hint} in {ran:#?}");
        }
    }
}

#[test]
#[ignore = "needs a cluster"]
fn slow_a_user_unknown_to_private_accounting_is_told_the_same() {
    let cluster = Cluster::new(&["--accounting", "--bare"]);
    let limits = || cluster.run("login", "nobody", "cinfo limits --backend libslurm");
    let public = limits();
    cluster.configure("PrivateData=usage");
    let private = limits();
    assert!(!private.stderr.contains("cannot load"), "{private:#?}");
    assert_eq!((private.code, private.stdout), (public.code, public.stdout));
}

#[test]
#[ignore = "needs a cluster"]
fn a_faulty_line_can_be_traced_to_its_file() {
    let cluster = Cluster::loaded();
    let cinfo = "echo Nonsense >/tmp/faulty.conf; SLURM_CONF=/tmp/faulty.conf cinfo";
    cluster.user(cinfo).fails(1, &["shortened copy of /tmp/faulty.conf", "--full-config"]);
    for option in ["--full-config", "--backend scontrol"] {
        let ran = cluster.user(&format!("{cinfo} {option}"));
        ran.fails(1, &["/tmp/faulty.conf line 1", "set SLURM_CONF"]);
    }
}
