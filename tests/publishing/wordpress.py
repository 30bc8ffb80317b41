"""Debian's WordPress, on PHP's own server and a MariaDB of its own."""

import getpass
import io
import json
import os
import shutil
import subprocess
import zipfile
from contextlib import contextmanager
from pathlib import Path

import httpx

from preflight.connections.wordpress.plugin import plugin_zip
from tests.conftest import unavailable
from tests.harness.backends import free_port
from tests.publishing.servers import running

DEBIAN = Path("/usr/share/wordpress")
CONFIG = """<?php
define('DB_NAME', 'town'); define('DB_USER', 'root'); define('DB_PASSWORD', ''); define('DB_HOST', 'localhost:%s');
define('DB_CHARSET', 'utf8mb4'); define('WP_HOME', '%s'); define('WP_SITEURL', WP_HOME);
define('WP_ENVIRONMENT_TYPE', 'local'); define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
"""
INSTALL = """
(new mysqli('localhost', 'root', '', '', 0, $argv[1]))->query('CREATE DATABASE town');
define('WP_INSTALLING', true);
function wp_mail() {}
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';
wp_install('Town', 'admin', 'admin@example.org', true, '', wp_generate_password());
update_option('show_avatars', 0);
update_option('permalink_structure', '/%postname%/');
update_option('rewrite_rules', '');
foreach (['administrator', 'editor', 'author', 'subscriber'] as $role) {
    $user = wp_insert_user(['user_login' => $role, 'user_pass' => wp_generate_password(), 'role' => $role]);
    $passwords[$role] = WP_Application_Passwords::create_new_application_password($user, ['name' => 'Tests'])[0];
}
echo json_encode($passwords);
"""
ROUTER = """<?php
if (is_file(__DIR__ . urldecode(parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH)))) return false;
require __DIR__ . '/index.php';
"""


class Site:
    def __init__(self, root, url, passwords):
        self.root, self.url, self.passwords = root, url, passwords
        self.host = url.removeprefix("http://")

    def ask(self, method, route, **options):
        auth, query = ("administrator", self.passwords["administrator"]), options.pop("params", {})
        answer = httpx.request(method, self.url, params={"rest_route": route} | query, auth=auth, timeout=60, **options)
        assert answer.is_success, answer.text
        return answer.json()

    def upload(self, name, data):
        return self.ask("POST", "/wp/v2/media", files={"file": (name, data)})

    def file_of(self, media):
        return self.root / httpx.URL(media["source_url"]).path.lstrip("/")

    def markup_of(self, page):
        return self.ask("GET", f"/wp/v2/pages/{page['id']}", params={"context": "edit"})["content"]["raw"]

    def set_plugin(self, status):
        self.ask("POST", "/wp/v2/plugins/preflight/preflight", json={"status": status})

    def empty(self):
        for kind in ("media", "pages", "posts"):
            for each in self.ask("GET", f"/wp/v2/{kind}", params={"per_page": 100, "_fields": "id"}):
                self.ask("DELETE", f"/wp/v2/{kind}/{each['id']}", params={"force": "true"})
        self.set_plugin("active")


@contextmanager
def wordpress_in(folder):
    mariadb = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not (DEBIAN.is_dir() and mariadb and shutil.which("php")):
        unavailable("No WordPress; run tools/install_test_servers.sh.")
    root, data, socket, port, database_port = folder / "site", folder / "data", folder / "db", free_port(), free_port()
    # Some of Debian's links lead to packages that are only recommended.
    subprocess.run(["cp", "-rL", DEBIAN, root], check=False, stderr=subprocess.DEVNULL)
    (root / "wp-config.php").write_text(CONFIG % (socket, url := f"http://127.0.0.1:{port}"))
    (root / "router.php").write_text(ROUTER)
    zipfile.ZipFile(io.BytesIO(plugin_zip())).extractall(root / "wp-content/plugins")
    data.mkdir()
    options = [f"--datadir={data}", f"--socket={socket}", f"--port={database_port}", f"--user={getpass.getuser()}"]
    options += ["--bind-address=127.0.0.1", "--skip-grant-tables", "--innodb-log-file-size=4M"]
    with running([mariadb, "--no-defaults", *options, "--innodb-flush-log-at-trx-commit=0"], database_port):
        passwords = json.loads(subprocess.check_output(["php", "-r", INSTALL, socket], cwd=root, timeout=120))
        server = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}", "router.php"]
        with running(server, port, cwd=root, env=os.environ | {"PHP_CLI_SERVER_WORKERS": "3"}):
            yield Site(root, url, passwords)
