#!/bin/sh
# Make a private authority and one certificate for a cluster, in a new folder.
# Whoever holds key.pem can run code on the cluster. The authority's own key is thrown away,
# because Dask trusts every certificate that it signs, whatever the host name.
set -eu
umask 077
mkdir "${1:?usage: make-certificates.sh NEW_FOLDER}"
cd "$1"
openssl req -x509 -newkey rsa:3072 -nodes -days 365 -subj "/CN=stylodist authority" \
  -addext "keyUsage=critical,keyCertSign" -keyout ca.key -out ca.pem 2>/dev/null
openssl req -newkey rsa:3072 -nodes -subj "/CN=stylodist" -keyout key.pem -out request.pem 2>/dev/null
echo "authorityKeyIdentifier=keyid" >extensions
openssl x509 -req -in request.pem -CA ca.pem -CAkey ca.key -set_serial 1 -days 365 \
  -extfile extensions -out cert.pem 2>/dev/null
rm ca.key request.pem extensions
