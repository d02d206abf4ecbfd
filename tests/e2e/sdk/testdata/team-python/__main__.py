"""Two charts, each two components deep, and a Manifests. The other team programs are the same."""

import pulumi
import pulumi_helmchain as helmchain
import pulumi_kubernetes as kubernetes

config = pulumi.Config()


class Layer(pulumi.ComponentResource):
    def __init__(self, name: str, opts: pulumi.ResourceOptions) -> None:
        super().__init__("test:index:Layer", name, None, opts)


def nested(name: str, opts: pulumi.ResourceOptions) -> pulumi.ResourceOptions:
    return pulumi.ResourceOptions(
        parent=Layer(f"{name}-inner", pulumi.ResourceOptions(parent=Layer(name, opts)))
    )


cluster = kubernetes.Provider("cluster", kubeconfig=config.require("kubeconfig"))
other = helmchain.Provider("other", watch_components=config.get_bool("watch"))

apis = Layer("apis", pulumi.ResourceOptions(providers=[cluster]))
crds = helmchain.Chart(
    "crds", chart=config.require("crds"), opts=nested("base", pulumi.ResourceOptions(parent=apis))
)


def declare_app(after: list[pulumi.Resource]) -> helmchain.Chart:
    return helmchain.Chart(
        "app",
        chart=config.require("app"),
        values={"seedImage": config.require("image")},
        patches=[{"target": {"kind": "Deployment"}, "patch": {"spec": {"replicas": 2}}}],
        exports={
            "token": helmchain.ExportArgs(kind="Secret", name="app", json_path=".data.token"),
            "image": {"kind": "Job", "name": "seed", "json_path": ".spec.template.spec.containers[0].image"},
        },
        recreate=[{"kind": "Job"}],
        run_tests=True,
        opts=nested("apps", pulumi.ResourceOptions(providers=[cluster, other], depends_on=after)),
    )


if config.require_bool("linked"):
    app = declare_app([apis])
    data = {"token": app.exported["token"], "image": app.exported["image"], "snake_key": "{{ $labels.pod }}"}
    helmchain.Manifests(
        "extras",
        objects=[{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": app.name}, "data": data}],
        files=[pulumi.FileAsset("file.yaml")],
        kustomize="overlay",
        namespace=app.namespace,
        opts=pulumi.ResourceOptions(provider=cluster),
    )
else:
    # The CRDs have had their turn by then, but that is no dependency.
    crds.name.apply(lambda _: bool(declare_app([])))
