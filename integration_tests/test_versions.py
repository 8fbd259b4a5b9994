import shutil

CONTRACT = "name: orders\nversion: {}\n{}schema: [{{name: {}, type: integer, max: {}}}]".format
MODEL = "{{{{ config(materialized='table') }}}} select 5 as {}".format


def test_two_majors_side_by_side_and_what_a_change_selects(project):
    project.write(
        {
            "models/orders.sql": MODEL("amount"),
            "models/orders_v2.sql": MODEL("total"),
            "contracts/orders_v1.yml": CONTRACT(
                "1.0.0", "status: deprecated\nsunset: 2099-01-01\n", "amount", 9
            ),
            "contracts/orders_v2.yml": CONTRACT("2.0.0", "", "total", 9),
        }
    ).accord("generate", "--strict")
    assert project.dbt("build").problems == {}
    assert project.query("select amount, total from orders, orders_v2") == [(5, 5)]
    nodes = project.manifest()["nodes"]
    assert nodes["model.shop.orders.v1"]["deprecation_date"].startswith("2099-01-01")
    assert nodes["model.shop.orders.v2"].get("deprecation_date") is None

    shutil.copytree(project.root / "target", project.root / "production")
    project.write({"contracts/orders_v2.yml": CONTRACT("2.0.0", "", "total", 1)}).accord("generate")
    breach = {"accord_orders_v2__total_range": "fail 1"}
    modified = project.dbt("build", "--select", "state:modified", "--state", "production", code=1)
    assert modified.problems == breach
    assert not [name for name in modified.results if "v1" in name]
    assert project.dbt("build", code=1).problems == breach
