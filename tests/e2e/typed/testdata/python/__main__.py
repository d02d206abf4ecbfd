"""Two typed charts around a plain one, and a typed chart under each way of choosing a provider."""

import pulumi
import pulumi_helmchain as helmchain
from helmchain_web_shop import ValuesArgs, WebShop
from helmchain_widgets import Widgets
from pulumi import ResourceOptions

config = pulumi.Config()
explicit = helmchain.Provider("explicit", namespace=config.require("explicit"), recheck=True)
cluster = pulumi.ProviderResource("kubernetes", "cluster", {"namespace": config.require("kubernetes")})

widgets = Widgets("widgets")
between = helmchain.Chart("between", chart="./between", opts=ResourceOptions(depends_on=[widgets]))
shop = WebShop(
    "shop",
    values={
        "replica_count": 2,
        "image": {"repository": "example.invalid/typed", "tag": "overridden"},
        "log_level": "debug",
        "max_connections": 20,
        "tls_mode": "strict",
        "tracing_enabled": True,
        "key2fa": True,
        "cache": {"time_to_live": "5m"},
        "pod_annotations": {"snake_key": "a", "example.com/camelKey": "b"},
        "greeting": "hello {{ .Values.the_visitor }}",
        "build_id": explicit.id,
        "password": config.require_secret("password"),
        "region": "north",
    },
    extra_values={"image": {"tag": "extra"}, "the_visitor": "you"},
    opts=ResourceOptions(depends_on=[between]),
)
pulumi.export("revision", shop.status.revision)

values = ValuesArgs(log_level="warn")
parent = pulumi.ComponentResource("test:index:Team", "team", opts=ResourceOptions(providers=[explicit]))
WebShop("by-provider", values=values, opts=ResourceOptions(provider=explicit))
WebShop("by-providers", values=values, opts=ResourceOptions(providers=[explicit]))
WebShop("by-parent", values=values, opts=ResourceOptions(parent=parent))
WebShop("by-kubernetes", values=values, opts=ResourceOptions(provider=cluster))
