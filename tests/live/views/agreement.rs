//! One cluster gives one answer, whatever the source, the build or the user's environment.

use crate::{
    cluster::Cluster,
    reading::{BACKENDS, FIT, VIEWS},
};

#[test]
#[ignore = "needs a cluster"]
fn every_build_and_back_end_prints_the_same() {
    let cluster = Cluster::loaded();
    let builds = ["cinfo-libslurm", "cinfo"];
    for build in builds {
        assert_eq!(
            cluster.user(&format!("{build} --json")).json()["source"],
            "libslurm",
            "{build}"
        );
    }
    for view in VIEWS.into_iter().chain([FIT]) {
        for scope in ["", "--all"] {
            let mut commands =
                builds.map(|build| format!("{build} {view} {scope} --json")).to_vec();
            commands.push(format!("cinfo {view} {scope} --json --backend scontrol"));
            cluster.agreed(&commands);
        }
    }
}

#[test]
#[ignore = "needs a cluster"]
fn saved_text_prints_the_same() {
    let cluster = Cluster::loaded();
    for view in VIEWS {
        let saved = |form: &str| {
            format!(
                "for kind in node partition job reservation config; do scontrol {form} -d show $kind; done |
                 cinfo {view} --json --from -"
            )
        };
        cluster.agreed(&[format!("cinfo {view} --json"), saved(""), saved("-o")]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_users_environment_changes_nothing() {
    let cluster = Cluster::loaded();
    let environment = "SLURM_TIME_FORMAT='%d %b, %H h' SLURM_BITSTR_LEN=4 SLURM_CLUSTERS=other \
        SCONTROL_ALL=1 SCONTROL_FUTURE=1 SCONTROL_FEDERATION=1 SCONTROL_SIBLING=1 \
        TZ=XYZ-9 LC_ALL=de_DE.UTF-8";
    for view in VIEWS {
        let [libslurm, scontrol] =
            BACKENDS.map(|name| format!("{environment} cinfo {view} --json --backend {name}"));
        cluster.agreed(&[format!("cinfo {view} --json"), libslurm, scontrol]);
    }
    for backend in BACKENDS {
        let ran = cluster.user(&format!("SLURM_CLUSTERS=other cinfo --backend {backend}"));
        assert!(ran.stderr.contains("shows the local cluster only"), "{ran:#?}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_healthy_cluster_gives_no_warning() {
    let cluster = Cluster::loaded();
    for backend in BACKENDS {
        let ran =
            cluster.user(&VIEWS.map(|view| format!("cinfo {view} --backend {backend}")).join("\n"));
        assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{backend}");
    }
}
