"""Tell a local disk from a drive that another system serves."""

from pathlib import Path

import psutil

REMOTE_SYSTEMS = frozenset(
    {"nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "davfs", "afs", "sshfs", "rclone"}
    | {"ceph", "glusterfs", "lustre", "gpfs", "beegfs", "gcsfuse", "s3fs"}
    | {"9p", "v9fs", "drvfs", "virtiofs", "vboxsf", "vmhgfs-fuse", "prl_fs", "grpcfuse"}
)
"""File systems of networks, of clusters, and of the host of WSL or of a virtual machine."""


def is_remote(path: Path) -> bool:
    """Return whether this resolved path lies on one of the REMOTE_SYSTEMS."""
    systems = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    system = next((systems[place] for place in (path, *path.parents) if place in systems), "")
    return system.removeprefix("fuse.") in REMOTE_SYSTEMS
