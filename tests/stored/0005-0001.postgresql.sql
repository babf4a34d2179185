SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.noticebar_count_delete() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) SELECT user_id, sum(step) FROM (SELECT user_id, -1 AS step FROM OLD_rows WHERE state = 'unread' AND in_app) AS counted GROUP BY user_id HAVING sum(step) <> 0 ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; RETURN NULL; END $$;
CREATE FUNCTION public.noticebar_count_insert() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) SELECT user_id, sum(step) FROM (SELECT user_id, 1 AS step FROM NEW_rows WHERE state = 'unread' AND in_app) AS counted GROUP BY user_id HAVING sum(step) <> 0 ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; RETURN NULL; END $$;
CREATE FUNCTION public.noticebar_count_update() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO noticebar_unread_counts (user_id, unread) SELECT user_id, sum(step) FROM (SELECT user_id, 1 AS step FROM NEW_rows WHERE state = 'unread' AND in_app UNION ALL SELECT user_id, -1 AS step FROM OLD_rows WHERE state = 'unread' AND in_app) AS counted GROUP BY user_id HAVING sum(step) <> 0 ON CONFLICT (user_id) DO UPDATE SET unread = noticebar_unread_counts.unread + excluded.unread; RETURN NULL; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.noticebar_api_keys (
    id character varying(24) NOT NULL,
    name character varying(255) NOT NULL,
    scope character varying(16) NOT NULL,
    prefix character varying(16) NOT NULL,
    digest character varying(64) NOT NULL,
    created_at bigint NOT NULL,
    last_used_at bigint,
    revoked_at bigint
);
CREATE TABLE public.noticebar_broadcast_dismissals (
    user_id character varying(255) NOT NULL,
    broadcast_id character varying(24) NOT NULL,
    showing integer NOT NULL
);
CREATE TABLE public.noticebar_broadcasts (
    id character varying(24) NOT NULL,
    title text NOT NULL,
    message text NOT NULL,
    level character varying(16) NOT NULL,
    audience character varying(16) NOT NULL,
    dismissible boolean NOT NULL,
    draft boolean NOT NULL,
    starts_at bigint,
    ends_at bigint,
    work_starts_at bigint,
    work_ends_at bigint,
    gone_at bigint NOT NULL,
    timezone character varying(64),
    generation integer NOT NULL,
    version integer NOT NULL,
    serial bigint NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL
);
CREATE TABLE public.noticebar_choices (
    user_id character varying(255) NOT NULL,
    category character varying(255) NOT NULL,
    in_app boolean,
    email character varying(16)
);
CREATE TABLE public.noticebar_counters (
    metric character varying(255) NOT NULL,
    label character varying(255) NOT NULL,
    total bigint NOT NULL
);
CREATE TABLE public.noticebar_digest_items (
    user_id character varying(255) NOT NULL,
    digest_id character varying(24) NOT NULL,
    undelivered boolean NOT NULL,
    notice_id character varying(24) NOT NULL,
    fingerprint character varying(64)
);
CREATE TABLE public.noticebar_digests (
    id character varying(24) NOT NULL,
    user_id character varying(255) NOT NULL,
    cadence character varying(16) NOT NULL,
    period character varying(10),
    stage character varying(16) NOT NULL,
    scheduled_at bigint NOT NULL,
    due_at bigint,
    closed_at bigint,
    report text
);
CREATE TABLE public.noticebar_events (
    user_id character varying(255) NOT NULL,
    dedupe_key character varying(255) NOT NULL,
    notice_id character varying(24),
    at bigint NOT NULL
);
CREATE TABLE public.noticebar_feed (
    topic bigint NOT NULL,
    version bigint NOT NULL,
    disconnects bigint NOT NULL,
    mark bigint NOT NULL
);
CREATE TABLE public.noticebar_heartbeats (
    job character varying(255) NOT NULL,
    well_until bigint NOT NULL
);
CREATE TABLE public.noticebar_history (
    serial bigint NOT NULL,
    at bigint NOT NULL,
    user_id character varying(255) NOT NULL,
    notice_id character varying(24),
    kind character varying(255),
    key character varying(255),
    group_key character varying(255),
    dedupe_key character varying(255),
    outcome character varying(32) NOT NULL,
    reason text
);
CREATE SEQUENCE public.noticebar_history_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.noticebar_history_serial_seq OWNED BY public.noticebar_history.serial;
CREATE TABLE public.noticebar_muted_groups (
    user_id character varying(255) NOT NULL,
    group_key character varying(255) NOT NULL,
    label character varying(255)
);
CREATE TABLE public.noticebar_notices (
    serial bigint NOT NULL,
    id character varying(24) NOT NULL,
    user_id character varying(255) NOT NULL,
    state character varying(16) NOT NULL,
    version bigint NOT NULL,
    kind character varying(255) NOT NULL,
    category character varying(255) NOT NULL,
    priority smallint NOT NULL,
    origin character varying(16) NOT NULL,
    in_app boolean NOT NULL,
    count bigint NOT NULL,
    key character varying(255),
    group_key character varying(255),
    open_group character varying(255),
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    expires_at bigint,
    snoozed_until bigint,
    settled_at bigint,
    mail_due_at bigint,
    mailed_at bigint,
    mailed_fingerprint character varying(64),
    data text,
    earlier_1 text,
    earlier_2 text,
    earlier_3 text,
    earlier_4 text
);
CREATE SEQUENCE public.noticebar_notices_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.noticebar_notices_serial_seq OWNED BY public.noticebar_notices.serial;
CREATE TABLE public.noticebar_outbox (
    id character varying(24) NOT NULL,
    user_id character varying(255) NOT NULL,
    purpose character varying(255) NOT NULL,
    state character varying(16) NOT NULL,
    address character varying(320),
    content text,
    queued_at bigint NOT NULL,
    due_at bigint,
    claim character varying(24),
    attempts integer NOT NULL,
    attempted_at bigint,
    answer text
);
CREATE TABLE public.noticebar_outbox_state (
    id integer NOT NULL,
    set_up_at bigint,
    trouble text,
    trouble_since bigint,
    next_try_at bigint,
    paused boolean NOT NULL
);
CREATE TABLE public.noticebar_processes (
    id character varying(24) NOT NULL,
    sockets integer NOT NULL,
    alive_until bigint NOT NULL
);
CREATE TABLE public.noticebar_profiles (
    user_id character varying(255) NOT NULL,
    email character varying(320),
    name character varying(255),
    timezone character varying(64),
    digest_hour integer,
    quiet_from integer,
    quiet_until integer
);
CREATE TABLE public.noticebar_queue (
    serial bigint NOT NULL,
    id character varying(24) NOT NULL,
    command text NOT NULL
);
CREATE SEQUENCE public.noticebar_queue_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.noticebar_queue_serial_seq OWNED BY public.noticebar_queue.serial;
CREATE TABLE public.noticebar_secret (
    id integer NOT NULL,
    fingerprint character varying(255) NOT NULL
);
CREATE TABLE public.noticebar_site_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.noticebar_unread_counts (
    user_id character varying(255) NOT NULL,
    unread bigint NOT NULL
);
CREATE TABLE public.noticebar_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.site_attempts (
    subject_digest character varying(64) NOT NULL,
    count integer NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.site_invites (
    id character varying(24) NOT NULL,
    project_id character varying(24) NOT NULL,
    email character varying(255) NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.site_links (
    token_digest character varying(64) NOT NULL,
    user_id character varying(255),
    expires_at bigint NOT NULL
);
CREATE TABLE public.site_lock (
    name character varying(16) NOT NULL
);
CREATE TABLE public.site_members (
    project_id character varying(24) NOT NULL,
    user_id character varying(255) NOT NULL,
    joined_at bigint NOT NULL
);
CREATE TABLE public.site_projects (
    id character varying(24) NOT NULL,
    name character varying(255) NOT NULL,
    owner_id character varying(255) NOT NULL,
    updated_at bigint NOT NULL
);
CREATE TABLE public.site_sign_ins (
    token_digest character varying(64) NOT NULL,
    user_id character varying(255) NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.site_users (
    id character varying(255) NOT NULL,
    email character varying(255) NOT NULL,
    name character varying(255) NOT NULL,
    password_hash text,
    is_admin boolean NOT NULL,
    created_at bigint NOT NULL
);
ALTER TABLE ONLY public.noticebar_history ALTER COLUMN serial SET DEFAULT nextval('public.noticebar_history_serial_seq'::regclass);
ALTER TABLE ONLY public.noticebar_notices ALTER COLUMN serial SET DEFAULT nextval('public.noticebar_notices_serial_seq'::regclass);
ALTER TABLE ONLY public.noticebar_queue ALTER COLUMN serial SET DEFAULT nextval('public.noticebar_queue_serial_seq'::regclass);
INSERT INTO public.noticebar_api_keys VALUES ('6b359fc2c1dcdf4887a326d4', 'Cron', 'full', 'nb_000000', '5d6c8f62136896df4f6214394beca676fded6786cafcecf2468f905a21a64fb9', 1799150400000000, NULL, NULL);
INSERT INTO public.noticebar_broadcast_dismissals VALUES ('grace', '6b359fc3f0274a91c296e80d', 0);
INSERT INTO public.noticebar_broadcasts VALUES ('6b359fc3f0274a91c296e80d', 'Upgrade', '*Soon*', 'maintenance', 'users', true, false, 1799150400000000, NULL, 1799323200000000, 1799409600000000, 1799409600000000, NULL, 0, 1, 1799150400000000, 1799150400000000, 1799150400000000);
INSERT INTO public.noticebar_broadcasts VALUES ('6b359fc3c05fd35f596ca756', 'Not yet', '', 'info', 'users', true, true, NULL, NULL, NULL, NULL, 253370764800000000, NULL, 0, 1, 1799150400000001, 1799150400000000, 1799150400000000);
INSERT INTO public.noticebar_choices VALUES ('ada', 'general', NULL, 'weekly');
INSERT INTO public.noticebar_choices VALUES ('grace', 'general', NULL, 'immediate');
INSERT INTO public.noticebar_choices VALUES ('admin', 'general', NULL, 'immediate');
INSERT INTO public.noticebar_digest_items VALUES ('ada', '6b359fc32b8a8eca1e20448c', false, '6b359fc2c4c48054c4e689aa', NULL);
INSERT INTO public.noticebar_digest_items VALUES ('ada', '6b359fc3d2ebb946b3d66a88', false, '6b359fc2417b83237dae1ccf', NULL);
INSERT INTO public.noticebar_digest_items VALUES ('ada', '6b359fc3d2ebb946b3d66a88', false, '6b359fc221f37505b0bf05dd', NULL);
INSERT INTO public.noticebar_digest_items VALUES ('admin', '6b359fc37082f8c3caa354a5', false, '6b359fc35c29032eb7c136df', '37c187034856b56f2bfff3af5b0de882d3e40cb9af1a55cc4438f7b6d74b5fec');
INSERT INTO public.noticebar_digests VALUES ('6b359fc32b8a8eca1e20448c', 'ada', 'daily', '2027-01-06', 'planned', 1799222400000000, 1799222400000000, NULL, NULL);
INSERT INTO public.noticebar_digests VALUES ('6b359fc3d2ebb946b3d66a88', 'ada', 'weekly', '2027-01-11', 'planned', 1799654400000000, 1799654400000000, NULL, NULL);
INSERT INTO public.noticebar_digests VALUES ('6b359fc37082f8c3caa354a5', 'admin', 'immediate', NULL, 'queued', 1799150520000000, NULL, NULL, NULL);
INSERT INTO public.noticebar_digests VALUES ('6b359fc3e7fc52dfdf897f07', 'grace', 'immediate', NULL, 'sent', 1799150520000000, NULL, 1799150580000000, 'in the immediate mail 6b359fc3e7fc52dfdf897f07');
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-0', '6b359fc221f37505b0bf05dd', 1799150400000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-1', '6b359fc221f37505b0bf05dd', 1799150400000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-2', '6b359fc221f37505b0bf05dd', 1799150400000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-3', '6b359fc221f37505b0bf05dd', 1799150400000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-4', '6b359fc221f37505b0bf05dd', 1799150400000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-5', '6b359fc221f37505b0bf05dd', 1799150400000000);
INSERT INTO public.noticebar_events VALUES ('ada', 'reply-6', '6b359fc221f37505b0bf05dd', 1799150400000000);
INSERT INTO public.noticebar_feed VALUES (0, 1799150400000001, 0, 757);
INSERT INTO public.noticebar_feed VALUES (1562989052550317351, 1799150400000019, 0, 762);
INSERT INTO public.noticebar_feed VALUES (-314661378529106987, 1799150580000001, 0, 767);
INSERT INTO public.noticebar_feed VALUES (-2638875026948657985, 1799150580000000, 0, 769);
INSERT INTO public.noticebar_history VALUES (1, 1799150400000000, 'ada', '6b359fc2c4c48054c4e689aa', 'notification_project_invite', 'project-invite-6b359fc2a24cfdd947e21717', NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (2, 1799150400000000, 'ada', '6b359fc2417b83237dae1ccf', 'message', 'export', NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (3, 1799150400000000, 'ada', '6b359fc221f37505b0bf05dd', 'message', NULL, 'replies', 'reply-0', 'created', NULL);
INSERT INTO public.noticebar_history VALUES (4, 1799150400000000, 'ada', '6b359fc221f37505b0bf05dd', 'message', NULL, 'replies', 'reply-1', 'collapsed', NULL);
INSERT INTO public.noticebar_history VALUES (5, 1799150400000000, 'ada', '6b359fc221f37505b0bf05dd', 'message', NULL, 'replies', 'reply-2', 'collapsed', NULL);
INSERT INTO public.noticebar_history VALUES (6, 1799150400000000, 'ada', '6b359fc221f37505b0bf05dd', 'message', NULL, 'replies', 'reply-3', 'collapsed', NULL);
INSERT INTO public.noticebar_history VALUES (7, 1799150400000000, 'ada', '6b359fc221f37505b0bf05dd', 'message', NULL, 'replies', 'reply-4', 'collapsed', NULL);
INSERT INTO public.noticebar_history VALUES (8, 1799150400000000, 'ada', '6b359fc221f37505b0bf05dd', 'message', NULL, 'replies', 'reply-5', 'collapsed', NULL);
INSERT INTO public.noticebar_history VALUES (9, 1799150400000000, 'ada', '6b359fc221f37505b0bf05dd', 'message', NULL, 'replies', 'reply-6', 'collapsed', NULL);
INSERT INTO public.noticebar_history VALUES (10, 1799150400000000, 'ada', '6b359fc2732a7d8be1975839', 'message', NULL, NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (11, 1799150400000000, 'ada', '6b359fc2732a7d8be1975839', 'message', NULL, NULL, NULL, 'read', NULL);
INSERT INTO public.noticebar_history VALUES (12, 1799150400000000, 'ada', '6b359fc2ad4df87fe92fc067', 'message', 'welcome', NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (13, 1799150400000000, 'ada', '6b359fc2ad4df87fe92fc067', 'message', 'welcome', NULL, NULL, 'dismissed', NULL);
INSERT INTO public.noticebar_history VALUES (14, 1799150400000000, 'ada', '6b359fc2c957af5df1f37de1', 'message', NULL, NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (15, 1799150400000000, 'ada', '6b359fc2c957af5df1f37de1', 'message', NULL, NULL, NULL, 'snoozed', NULL);
INSERT INTO public.noticebar_history VALUES (16, 1799150400000000, 'ada', '6b359fc285a3cf1012c20d3f', 'message', 'unlinked', NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (17, 1799150400000000, 'ada', '6b359fc285a3cf1012c20d3f', 'message', 'unlinked', NULL, NULL, 'resolved', NULL);
INSERT INTO public.noticebar_history VALUES (18, 1799150400000000, 'grace', '6b359fc399b10a89790f0873', 'message', NULL, NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (19, 1799150400000000, 'admin', '6b359fc35c29032eb7c136df', 'message', NULL, NULL, NULL, 'created', NULL);
INSERT INTO public.noticebar_history VALUES (20, 1799150580000000, 'grace', '6b359fc399b10a89790f0873', 'message', NULL, NULL, NULL, 'mailed', 'in the immediate mail 6b359fc3e7fc52dfdf897f07');
INSERT INTO public.noticebar_history VALUES (21, 1799150580000000, 'admin', NULL, NULL, NULL, NULL, NULL, 'mail_deferred', 'the immediate mail 6b359fc37082f8c3caa354a5: 451 Try later');
INSERT INTO public.noticebar_muted_groups VALUES ('ada', 'noisy', 'A noisy thread');
INSERT INTO public.noticebar_notices VALUES (10, '6b359fc2732a7d8be1975839', 'ada', 'read', 1799150400000011, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150400000000, 1799150400000000, NULL, NULL, 1799150400000000, NULL, NULL, NULL, '{"title":"Read"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (11, '6b359fc2ad4df87fe92fc067', 'ada', 'dismissed', 1799150400000013, 'message', 'general', 1, 'app', true, 1, 'welcome', NULL, NULL, 1799150400000000, 1799150400000000, NULL, NULL, 1799150400000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (13, '6b359fc285a3cf1012c20d3f', 'ada', 'resolved', 1799150400000017, 'message', 'general', 1, 'app', true, 1, 'unlinked', NULL, NULL, 1799150400000000, 1799150400000000, NULL, NULL, 1799150400000000, NULL, NULL, NULL, '{"title":"Resolved"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (12, '6b359fc2c957af5df1f37de1', 'ada', 'unread', 1799150400000015, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150400000000, 1799150400000000, NULL, 1799236800000000, NULL, 1799236800000000, NULL, NULL, '{"title":"Snoozed"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (1, '6b359fc2c4c48054c4e689aa', 'ada', 'unread', 1799150400000000, 'notification_project_invite', 'invitations', 2, 'app', true, 1, 'project-invite-6b359fc2a24cfdd947e21717', NULL, NULL, 1799150400000000, 1799150400000000, 1801742400000000, NULL, NULL, 221845392000000000, NULL, NULL, '{"userName":"Grace","projectName":"Field notes","projectId":"6b359fc276f98b24e5b3f2f1","token":"nb_6b359fc2a24cfdd947e21717"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (2, '6b359fc2417b83237dae1ccf', 'ada', 'unread', 1799150400000003, 'message', 'general', 1, 'app', true, 1, 'export', NULL, NULL, 1799150400000000, 1799150400000000, 1799928000000000, NULL, NULL, 221845392000000000, NULL, NULL, '{"title":"Zoë''s export 🦉","z":[1,2.5,null],"a":{"nul":"\u0000"}}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (3, '6b359fc221f37505b0bf05dd', 'ada', 'unread', 1799150400000010, 'message', 'general', 1, 'app', true, 7, NULL, 'replies', 'replies', 1799150400000000, 1799150400000000, NULL, NULL, NULL, 221845392000000000, NULL, NULL, '{"title":"Reply 6"}', '[1799150400000000,{"title":"Reply 5"}]', '[1799150400000000,{"title":"Reply 4"}]', '[1799150400000000,{"title":"Reply 3"}]', '[1799150400000000,{"title":"Reply 2"}]');
INSERT INTO public.noticebar_notices VALUES (15, '6b359fc35c29032eb7c136df', 'admin', 'unread', 1799150400000001, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150400000000, 1799150400000000, NULL, NULL, NULL, 221845392000000000, NULL, NULL, '{"title":"For admin"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_notices VALUES (14, '6b359fc399b10a89790f0873', 'grace', 'unread', 1799150400000002, 'message', 'general', 1, 'app', true, 1, NULL, NULL, NULL, 1799150400000000, 1799150400000000, NULL, NULL, NULL, NULL, 1799150580000000, '2b6fe28797bb79ec3e66b4d3e75832b0b56244ee3dca2b015a58717774828d5c', '{"title":"For grace"}', NULL, NULL, NULL, NULL);
INSERT INTO public.noticebar_outbox VALUES ('6b359fc3e7fc52dfdf897f07', 'grace', 'immediate mail', 'sent', 'grace@example.org', NULL, 1799150580000000, NULL, NULL, 1, 1799150580000000, '250 Kept');
INSERT INTO public.noticebar_outbox VALUES ('6b359fc37082f8c3caa354a5', 'admin', 'immediate mail', 'waiting', 'admin@example.org', NULL, 1799150580000000, 1799150640000000, NULL, 1, 1799150580000000, '451 Try later');
INSERT INTO public.noticebar_outbox_state VALUES (1, 1799150400000000, NULL, NULL, NULL, false);
INSERT INTO public.noticebar_profiles VALUES ('ada', NULL, NULL, 'Europe/Paris', 9, 22, 7);
INSERT INTO public.noticebar_queue VALUES (2, '6b359fc3cc73337afc68bb67', '{"user_ids": ["ada"], "kind": "message", "data": {"title": "Left in the queue"}, "key": null, "force": false, "dedupe_key": null, "group_key": null, "expires_at": null, "origin": "app", "command": "notify"}');
INSERT INTO public.noticebar_secret VALUES (1, 'scrypt:32768:8:1$sRH5Qrs8upomjwOV$2972eb6c4ae0cdcf832b3bac46debfd422cd3732550839aa992417107aa896891a3a8c0e7c3642a04c27670057f32c71b96521b5e9c58807f3e86e10d2f5e093');
INSERT INTO public.noticebar_site_version VALUES ('0001');
INSERT INTO public.noticebar_unread_counts VALUES ('ada', 4);
INSERT INTO public.noticebar_unread_counts VALUES ('grace', 1);
INSERT INTO public.noticebar_unread_counts VALUES ('admin', 1);
INSERT INTO public.noticebar_version VALUES ('0005');
INSERT INTO public.site_invites VALUES ('6b359fc2a24cfdd947e21717', '6b359fc276f98b24e5b3f2f1', 'ada@example.org', 1801742400000000);
INSERT INTO public.site_lock VALUES ('site');
INSERT INTO public.site_members VALUES ('6b359fc292b425fe151b2d48', 'ada', 1799150400000000);
INSERT INTO public.site_members VALUES ('6b359fc276f98b24e5b3f2f1', 'grace', 1799150400000000);
INSERT INTO public.site_projects VALUES ('6b359fc292b425fe151b2d48', 'Thesis', 'ada', 1799150400000000);
INSERT INTO public.site_projects VALUES ('6b359fc276f98b24e5b3f2f1', 'Field notes', 'grace', 1799150400000000);
INSERT INTO public.site_users VALUES ('ada', 'ada@example.org', 'Ada', 'scrypt:32768:8:1$Wdi3jA7LDRwkJsLK$feed3c42023bfc99f6881045dd5efbbf53585fff85fdfc438095d76e7c929264149defad5effd6bca91a2711d41d18eaf6bc530484d14de51192a2ba060ef3c9', false, 1799150400000000);
INSERT INTO public.site_users VALUES ('grace', 'grace@example.org', 'Grace', 'scrypt:32768:8:1$4hy5AuUX6MsxpxZL$abedcafb14d970c18b1c8aa90a826e2e9ef5a4cec085d9f2e02e5714244436e8631e5355e29ce208419d4edea8550aa876c0e980587945409d5c3f717e19a3f2', false, 1799150400000000);
INSERT INTO public.site_users VALUES ('admin', 'admin@example.org', 'Admin', 'scrypt:32768:8:1$khiZjlmeP3U8V4rL$aaebf158f8b0df0d01d39824049c6734504c3b2df8600a11f0197dd15a475e2a0c87752554c5e22e762f564431e211aee5b38d3fd189fae19c079a60462b82d6', true, 1799150400000000);
SELECT pg_catalog.setval('public.noticebar_history_serial_seq', 21, true);
SELECT pg_catalog.setval('public.noticebar_notices_serial_seq', 15, true);
SELECT pg_catalog.setval('public.noticebar_queue_serial_seq', 2, true);
ALTER TABLE ONLY public.noticebar_api_keys
    ADD CONSTRAINT noticebar_api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_broadcast_dismissals
    ADD CONSTRAINT noticebar_broadcast_dismissals_pkey PRIMARY KEY (user_id, broadcast_id);
ALTER TABLE ONLY public.noticebar_broadcasts
    ADD CONSTRAINT noticebar_broadcasts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_choices
    ADD CONSTRAINT noticebar_choices_pkey PRIMARY KEY (user_id, category);
ALTER TABLE ONLY public.noticebar_counters
    ADD CONSTRAINT noticebar_counters_pkey PRIMARY KEY (metric, label);
ALTER TABLE ONLY public.noticebar_digest_items
    ADD CONSTRAINT noticebar_digest_items_pkey PRIMARY KEY (user_id, digest_id, undelivered, notice_id);
ALTER TABLE ONLY public.noticebar_digests
    ADD CONSTRAINT noticebar_digests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_events
    ADD CONSTRAINT noticebar_events_pkey PRIMARY KEY (user_id, dedupe_key);
ALTER TABLE ONLY public.noticebar_feed
    ADD CONSTRAINT noticebar_feed_pkey PRIMARY KEY (topic);
ALTER TABLE ONLY public.noticebar_heartbeats
    ADD CONSTRAINT noticebar_heartbeats_pkey PRIMARY KEY (job);
ALTER TABLE ONLY public.noticebar_history
    ADD CONSTRAINT noticebar_history_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.noticebar_muted_groups
    ADD CONSTRAINT noticebar_muted_groups_pkey PRIMARY KEY (user_id, group_key);
ALTER TABLE ONLY public.noticebar_notices
    ADD CONSTRAINT noticebar_notices_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.noticebar_outbox
    ADD CONSTRAINT noticebar_outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_outbox_state
    ADD CONSTRAINT noticebar_outbox_state_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_processes
    ADD CONSTRAINT noticebar_processes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_profiles
    ADD CONSTRAINT noticebar_profiles_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.noticebar_queue
    ADD CONSTRAINT noticebar_queue_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.noticebar_secret
    ADD CONSTRAINT noticebar_secret_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.noticebar_site_version
    ADD CONSTRAINT noticebar_site_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.noticebar_unread_counts
    ADD CONSTRAINT noticebar_unread_counts_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.noticebar_version
    ADD CONSTRAINT noticebar_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.site_attempts
    ADD CONSTRAINT site_attempts_pkey PRIMARY KEY (subject_digest);
ALTER TABLE ONLY public.site_invites
    ADD CONSTRAINT site_invites_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.site_links
    ADD CONSTRAINT site_links_pkey PRIMARY KEY (token_digest);
ALTER TABLE ONLY public.site_lock
    ADD CONSTRAINT site_lock_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.site_members
    ADD CONSTRAINT site_members_pkey PRIMARY KEY (project_id, user_id);
ALTER TABLE ONLY public.site_projects
    ADD CONSTRAINT site_projects_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.site_sign_ins
    ADD CONSTRAINT site_sign_ins_pkey PRIMARY KEY (token_digest);
ALTER TABLE ONLY public.site_users
    ADD CONSTRAINT site_users_pkey PRIMARY KEY (id);
CREATE INDEX ix_site_attempts_expires_at ON public.site_attempts USING btree (expires_at);
CREATE UNIQUE INDEX ix_site_invites_email ON public.site_invites USING btree (email, project_id);
CREATE INDEX ix_site_invites_expires_at ON public.site_invites USING btree (expires_at);
CREATE INDEX ix_site_invites_project_id ON public.site_invites USING btree (project_id);
CREATE INDEX ix_site_links_user_id ON public.site_links USING btree (user_id);
CREATE INDEX ix_site_members_user_id ON public.site_members USING btree (user_id);
CREATE INDEX ix_site_projects_owner_id ON public.site_projects USING btree (owner_id);
CREATE INDEX ix_site_sign_ins_expires_at ON public.site_sign_ins USING btree (expires_at);
CREATE INDEX ix_site_sign_ins_user_id ON public.site_sign_ins USING btree (user_id);
CREATE UNIQUE INDEX ix_site_users_email ON public.site_users USING btree (email);
CREATE INDEX ix_site_users_is_admin ON public.site_users USING btree (is_admin);
CREATE UNIQUE INDEX noticebar_api_keys_by_digest ON public.noticebar_api_keys USING btree (digest);
CREATE INDEX noticebar_broadcast_dismissals_by_broadcast ON public.noticebar_broadcast_dismissals USING btree (broadcast_id);
CREATE INDEX noticebar_broadcasts_by_end ON public.noticebar_broadcasts USING btree (gone_at);
CREATE UNIQUE INDEX noticebar_broadcasts_by_serial ON public.noticebar_broadcasts USING btree (serial);
CREATE INDEX noticebar_digests_by_closing ON public.noticebar_digests USING btree (closed_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX noticebar_digests_by_due ON public.noticebar_digests USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE UNIQUE INDEX noticebar_digests_by_period ON public.noticebar_digests USING btree (user_id, cadence, period);
CREATE UNIQUE INDEX noticebar_digests_open ON public.noticebar_digests USING btree (user_id, cadence) WHERE (closed_at IS NULL);
CREATE INDEX noticebar_events_by_time ON public.noticebar_events USING btree (at);
CREATE INDEX noticebar_feed_by_mark ON public.noticebar_feed USING btree (mark);
CREATE INDEX noticebar_history_by_dedupe_key ON public.noticebar_history USING btree (dedupe_key, serial) WHERE (dedupe_key IS NOT NULL);
CREATE INDEX noticebar_history_by_group_key ON public.noticebar_history USING btree (group_key, serial) WHERE (group_key IS NOT NULL);
CREATE INDEX noticebar_history_by_key ON public.noticebar_history USING btree (key, serial) WHERE (key IS NOT NULL);
CREATE INDEX noticebar_history_by_user ON public.noticebar_history USING btree (user_id, serial);
CREATE INDEX noticebar_notices_by_category ON public.noticebar_notices USING btree (user_id, category, state, in_app, version);
CREATE INDEX noticebar_notices_by_creation ON public.noticebar_notices USING btree (user_id, created_at, serial) WHERE (((state)::text = 'unread'::text) AND (key IS NOT NULL));
CREATE INDEX noticebar_notices_by_expiry ON public.noticebar_notices USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX noticebar_notices_by_group ON public.noticebar_notices USING btree (user_id, group_key) WHERE (((state)::text = 'unread'::text) AND (group_key IS NOT NULL));
CREATE UNIQUE INDEX noticebar_notices_by_id ON public.noticebar_notices USING btree (id);
CREATE UNIQUE INDEX noticebar_notices_by_key ON public.noticebar_notices USING btree (key, user_id) WHERE ((key IS NOT NULL) AND ((state)::text <> 'resolved'::text));
CREATE INDEX noticebar_notices_by_mail_due ON public.noticebar_notices USING btree (mail_due_at) WHERE (mail_due_at IS NOT NULL);
CREATE UNIQUE INDEX noticebar_notices_by_open_group ON public.noticebar_notices USING btree (user_id, open_group, kind) WHERE (open_group IS NOT NULL);
CREATE INDEX noticebar_notices_by_priority ON public.noticebar_notices USING btree (user_id, priority, version) WHERE (((state)::text = 'unread'::text) AND in_app);
CREATE INDEX noticebar_notices_by_settling ON public.noticebar_notices USING btree (settled_at) WHERE (settled_at IS NOT NULL);
CREATE INDEX noticebar_notices_by_snooze ON public.noticebar_notices USING btree (user_id, snoozed_until) WHERE (snoozed_until IS NOT NULL);
CREATE INDEX noticebar_notices_by_user ON public.noticebar_notices USING btree (user_id, state, in_app, version);
CREATE INDEX noticebar_notices_by_user_expiry ON public.noticebar_notices USING btree (user_id, expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX noticebar_outbox_by_attempted_at ON public.noticebar_outbox USING btree (attempted_at) WHERE (attempted_at IS NOT NULL);
CREATE INDEX noticebar_outbox_by_due_at ON public.noticebar_outbox USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX noticebar_outbox_by_state ON public.noticebar_outbox USING btree (state, queued_at);
CREATE INDEX noticebar_outbox_by_user ON public.noticebar_outbox USING btree (user_id, queued_at);
CREATE UNIQUE INDEX noticebar_queue_by_id ON public.noticebar_queue USING btree (id);
CREATE TRIGGER noticebar_count_delete AFTER DELETE ON public.noticebar_notices REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.noticebar_count_delete();
CREATE TRIGGER noticebar_count_insert AFTER INSERT ON public.noticebar_notices REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.noticebar_count_insert();
CREATE TRIGGER noticebar_count_update AFTER UPDATE ON public.noticebar_notices REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.noticebar_count_update();
ALTER TABLE ONLY public.site_invites
    ADD CONSTRAINT site_invites_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.site_projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.site_links
    ADD CONSTRAINT site_links_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.site_users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.site_members
    ADD CONSTRAINT site_members_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.site_projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.site_members
    ADD CONSTRAINT site_members_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.site_users(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.site_projects
    ADD CONSTRAINT site_projects_owner_id_fkey FOREIGN KEY (owner_id) REFERENCES public.site_users(id);
ALTER TABLE ONLY public.site_sign_ins
    ADD CONSTRAINT site_sign_ins_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.site_users(id) ON DELETE CASCADE;